"""Following a thing through its step, from the few frames that the detector has seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cookref.video.frame_changes import Corners, is_same_shot, is_unchanged, moved
from cookref.video.pictures import Picture
from cookref.vision.geometry import iou

_AGREEING_IOU = 0.3


class Sighting(NamedTuple):
    frame: int
    xyxy: Corners
    score: float


class _Trail(NamedTuple):
    start: Sighting
    boxes: dict[int, Corners]


def follow(keys: Sequence[Sighting], frames: Sequence[Picture], threshold: float) -> list[Sighting]:
    """The thing in each frame that shows it. `keys` include those that score too low to count.

    Key frames may have picked different objects. The one with most support leads, and those
    that agree with it pull the box toward their own, so that it neither drifts nor jumps.
    """
    trails = [_trail(key, frames) for key in keys if key.score >= threshold]
    ranked = sorted(trails, key=lambda own: -sum(t.start.score for t in trails if _agree(own, t)))
    kept: list[_Trail] = []
    for trail in ranked:
        if all(_agree(trail, other) or not _compete(trail, other, frames) for other in kept):
            kept.append(trail)
    doubts = [key for key in keys if key.score < threshold]
    track = []
    for frame in range(len(frames)):
        if here := [trail for trail in kept if frame in trail.boxes]:
            starts = [trail.start for trail in here]
            boxes = [trail.boxes[frame] for trail in here]
            xyxy = np.average(boxes, axis=0, weights=_nearness(starts, frame)).clip(0, 1)
            voters = starts + [key for key in doubts if key.frame in here[0].boxes]
            score = np.average([key.score for key in voters], weights=_nearness(voters, frame))
            track.append(Sighting(frame, xyxy, float(score)))
    return [sighting for sighting in track if sighting.score >= threshold]


def _trail(start: Sighting, frames: Sequence[Picture]) -> _Trail:
    """Another shot is passed over, and the thing is taken up again when its own returns."""
    boxes = {start.frame: start.xyxy}
    for onward in range(start.frame + 1, len(frames)), range(start.frame - 1, -1, -1):
        last = start.frame
        for frame in onward:
            before, after = frames[last], frames[frame]
            if is_unchanged(before, after):
                boxes[frame] = boxes[last]
            elif is_same_shot(before, after):
                box = moved(boxes[last], before, after)
                if box is not None:
                    boxes[frame], last = box, frame
    return _Trail(start, boxes)


def _agree(a: _Trail, b: _Trail) -> bool:
    overlaps = [iou(a.boxes[frame], b.boxes[frame]) for frame in a.boxes.keys() & b.boxes.keys()]
    return bool(overlaps) and min(overlaps) > _AGREEING_IOU


def _compete(a: _Trail, b: _Trail, frames: Sequence[Picture]) -> bool:
    """Whether having both would put a thing in two places, or make its box jump within a shot."""
    return any(
        other == frame
        or (is_same_shot(frames[frame], frames[other]) and iou(box, b.boxes[other]) == 0)
        for frame, box in a.boxes.items()
        for other in b.boxes.keys() & {frame - 1, frame, frame + 1}
    )


def _nearness(keys: Sequence[Sighting], frame: int) -> list[float]:
    """Weights that interpolate linearly between two key frames."""
    return [1 / (abs(key.frame - frame) + 1e-9) for key in keys]
