"""Placing steps in time."""
