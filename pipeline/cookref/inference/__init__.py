"""Resolving recipes with a trained model."""
