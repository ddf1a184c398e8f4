"""A frame as it is stored and shown."""

from typing import NamedTuple


class Still(NamedTuple):
    """Width and height are the video's, in which boxes count. The JPEG may be smaller."""

    jpeg: bytes
    width: int
    height: int
