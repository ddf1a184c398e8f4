"""The exceptions that users are meant to see."""


class CookrefError(Exception):
    """A fault that the user can fix. The message names the place, the cause and the remedy."""


class BadVideoError(CookrefError):
    """A fault of one video. A stage reports it and goes on with the others."""
