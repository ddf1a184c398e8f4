"""The records of a recipe, and what its mentions are made of. No torch."""
