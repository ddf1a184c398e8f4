"""Fitting the joint model to a corpus."""
