"""Putting a box on a mention: queries, localizers, voting and visibility."""
