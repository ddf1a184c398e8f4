"""The whole model, and the order of work for a user's recipe or a corpus."""
