"""The frozen list of (gold mention, frame, box) on which every method is scored."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cookref.corpus.mention_boxes import BOXES
from cookref.store.tables import Table

# The same columns, but the time is a stored frame's and the box is a fraction of that frame.
SCORED_BOXES = Table("scored boxes", BOXES.columns)
_TOLERANCE_SECONDS = {"finding-it": 0.2001, "youcook2-bb": 0.5001}
_FINDING_IT_HEIGHT = 360
# YouCook2-BB has a box every second. Of a video's, one in ten is given a frame of its own.
_YOUCOOK2_BB_EVERY = 10


class GoldBox(NamedTuple):
    source: str
    video_id: str
    track: int
    mention: str
    label: str
    time_seconds: float
    xyxy: Sequence[float]
    state: str


def read_boxes(path: Path) -> list[GoldBox]:
    """Of either table."""
    return list(map(GoldBox._make, zip(*BOXES.read(path).to_pydict().values(), strict=True)))


def by_video(boxes: Iterable[GoldBox]) -> defaultdict[str, list[GoldBox]]:
    groups = defaultdict(list)
    for box in boxes:
        groups[box.video_id].append(box)
    return groups


def wanted_times(boxes: Sequence[GoldBox], is_whole: bool) -> list[tuple[float, float]]:
    """The times at which one video needs frames for scoring, each with its tolerance."""
    return sorted({(box.time_seconds, within) for box, within in _scorable(boxes, is_whole)})


def freeze(
    boxes: Sequence[GoldBox], sizes: Mapping[float, tuple[int, int]], is_whole: bool
) -> list[GoldBox]:
    """Pair one video's boxes with its frames. Each frame takes an object's nearest box."""
    times = sorted(sizes)
    nearest: dict[tuple[int, float], tuple[float, GoldBox]] = {}
    for box, within in _scorable(boxes, is_whole):
        after = bisect_left(times, box.time_seconds)
        time = min(
            times[max(after - 1, 0) : after + 1],
            key=lambda own: abs(own - box.time_seconds),
            default=-9,
        )
        off = abs(time - box.time_seconds)
        if off <= nearest.get((box.track, time), (within,))[0]:
            nearest[box.track, time] = off, box
    return [
        box._replace(time_seconds=time, xyxy=_as_fractions(box, *sizes[time]))
        for (_, time), (_, box) in nearest.items()
        if box.state != "occluded"
    ]


def write_scored_boxes(boxes: Sequence[GoldBox], path: Path) -> None:
    SCORED_BOXES.write_rows(path, [box._asdict() for box in boxes])


def _scorable(boxes: Sequence[GoldBox], is_whole: bool) -> Iterator[tuple[GoldBox, float]]:
    """With the whole video at hand, and not just some frames, a box is scored on its own frame."""
    for box in boxes:
        if not is_whole:
            yield box, _TOLERANCE_SECONDS[box.source]
        elif box.source == "finding-it" or int(box.time_seconds) % _YOUCOOK2_BB_EVERY == 0:
            yield box, 1e-6


def _as_fractions(box: GoldBox, width: int, height: int) -> list[float]:
    scale = height / min(height, _FINDING_IT_HEIGHT)
    sides = (width / scale, height / scale) * 2 if box.source == "finding-it" else (1,) * 4
    return [min(max(value / side, 0.0), 1.0) for value, side in zip(box.xyxy, sides, strict=True)]
