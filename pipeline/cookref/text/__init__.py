"""From a recipe's characters to words and frozen encoder vectors."""
