"""Telling a video from a recipe, without loading FFmpeg for text."""

from pathlib import Path

from cookref.reading.recipe_files import RECIPE_SUFFIXES
from cookref.video.manifest import VIDEO_SUFFIXES

SUFFIXES = VIDEO_SUFFIXES | {".mpeg", ".wmv", ".m2ts", ".mts", ".ogv", ".3gp"}
_ALSO_TEXT = {"", ".ts", ".mts"}


def is_video(path: Path) -> bool:
    """By its name, so that a damaged one gets a video's error, and else by what it holds."""
    suffix = path.suffix.lower()
    if suffix in RECIPE_SUFFIXES or suffix == ".zip" or str(path) == "-" or not path.is_file():
        return False
    if suffix in SUFFIXES - _ALSO_TEXT:
        return True
    try:
        with path.open("rb") as file:
            start = file.read(4096)
    except OSError:
        return False
    is_utf16 = start.startswith((b"\xff\xfe", b"\xfe\xff"))
    return b"\0" in start and not is_utf16 and _plays(path)


def _plays(path: Path) -> bool:
    import av

    try:
        with av.open(str(path.absolute()), metadata_errors="replace") as file:
            is_picture = file.format.name.endswith(("_pipe", "image2", "tty"))
            return bool(file.streams.video or file.streams.audio) and not is_picture
    except av.FFmpegError:
        return False
