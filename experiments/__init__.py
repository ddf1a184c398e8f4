"""Rerunning the experiments of the two papers."""
