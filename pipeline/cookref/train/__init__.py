"""Losses, the loop, checkpoints and augmentation."""
