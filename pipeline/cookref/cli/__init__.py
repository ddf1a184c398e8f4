"""The cookref command."""
