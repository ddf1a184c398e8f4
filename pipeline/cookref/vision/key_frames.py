"""The frames of a step in which things are looked for."""

from collections.abc import Mapping

from cookref.video.frame_changes import is_unchanged, thumbnail
from cookref.video.pictures import Picture
from cookref.vision.best_frames import FrameChoice


def distinct_key_times(choice: FrameChoice, jpegs: Mapping[float, bytes]) -> list[float]:
    """Without those that show the same as one before them."""
    kept: dict[float, Picture] = {}
    for time in choice.key_times:
        small = thumbnail(jpegs[time])
        if not any(is_unchanged(small, other) for other in kept.values()):
            kept[time] = small
    return list(kept)
