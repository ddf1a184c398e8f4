"""The longest video that is listened to, or searched for a recipe's steps."""

from pathlib import Path

import av

from cookref.errors import BadVideoError
from cookref.video.container import open_video

MAX_HOURS = 2


def check_length(path: Path) -> None:
    """By the header alone, so at once. A folder of frames has none."""
    if not path.is_dir():
        with open_video(path) as (file, _):
            check_seconds(path, (file.duration or 0) / av.time_base)


def check_seconds(path: Path, seconds: float) -> None:
    if seconds > MAX_HOURS * 3600 + 1:  # Encoders pad the sound.
        raise BadVideoError(
            f"{path}: it is over the limit of {MAX_HOURS} hours. Cut out the part with the recipe."
        )
