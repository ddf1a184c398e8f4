"""The network for actions, mentions and links, and its decoding."""
