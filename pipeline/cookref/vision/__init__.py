"""Pretrained picture encoders, and choosing frames and regions with them."""
