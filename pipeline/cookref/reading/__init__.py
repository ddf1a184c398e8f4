"""Reading the recipe files that users bring."""
