"""Finding videos and decoding their frames."""

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from cookref.video.pictures import Picture


def read_frames(
    path: str | PathLike[str],
    times_seconds: Sequence[float],
    decoder: Literal["pyav", "decord"] = "pyav",
) -> "list[Picture]":
    """The frame that a player shows at each time, as RGB uint8 arrays in the order asked.

    Time 0 is the container's start, as for subtitles.
    """
    from cookref.video.decode import VideoFile

    ascending = sorted({float(time) for time in times_seconds})
    pictures = VideoFile(path, decoder).frames(ascending, lambda picture: picture)
    frames = dict(zip(ascending, pictures, strict=True))
    return [frames[float(time)] for time in times_seconds]
