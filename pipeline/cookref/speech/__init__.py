"""Sound to captions, and placing steps in time."""
