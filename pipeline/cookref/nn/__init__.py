"""The joint model: mentions, links and boxes on one span representation."""
