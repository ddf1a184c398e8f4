"""Which moments of a video are looked at, and the shard that keeps their frames."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from cookref.recipe.records import Segment
from cookref.video.footage import Footage, open_footage
from cookref.video.params import FrameParams
from cookref.video.store import FRAMES


def sample_times(footage: Footage, segments: Iterable[Segment], params: FrameParams) -> list[float]:
    """Evenly spread times inside each segment, as far as the footage has pictures there."""
    times = set()
    for segment in segments:
        start, end = segment.start_seconds, min(segment.end_seconds, footage.duration_seconds)
        count = round((end - start) * params.per_second)
        count = min(max(count, params.min_per_step), params.max_per_step)
        for index in range(count):
            time = footage.nearest(round(start + (index + 0.5) * (end - start) / count, 3))
            if time is not None and start <= time < end:
                times.add(time)
    return sorted(times)


def write_frames(
    parts: Mapping[float, Path],
    segments: Sequence[Segment],
    box_times: Sequence[tuple[float, float]],
    params: FrameParams,
    path: Path,
) -> None:
    """`box_times` are (time, tolerance). A frame taken only for a box is kept out of training."""
    footage = open_footage(parts, params.decoder)
    sampled = set(sample_times(footage, segments, params))
    near_boxes = ((footage.nearest(time), time, tolerance) for time, tolerance in box_times)
    scored = {
        own for own, time, within in near_boxes if own is not None and abs(own - time) <= within
    }
    times = sorted(sampled | scored)
    rows = [
        {"time_seconds": time, "scoring_only": time not in sampled, **still._asdict()}
        for time, still in zip(times, footage.stills(times, params.max_height), strict=True)
    ]
    FRAMES.write_rows(path, rows)
