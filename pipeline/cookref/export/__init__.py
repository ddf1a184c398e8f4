"""Writing resolved recipes for people and for other programs."""
