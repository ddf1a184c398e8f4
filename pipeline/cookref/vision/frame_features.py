"""Vectors of a video's frames, from the picture encoder that the params name."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from jaxtyping import Float
from torch import Tensor

from cookref.recipe.records import Segment
from cookref.video.changes import is_unchanged, thumbnail
from cookref.video.store import read_jpegs, sampled_times
from cookref.vision.clip import Clip, load_clip
from cookref.vision.params import FrameFeatureParams
from cookref.vision.siglip import Siglip, load_siglip
from cookref.vision.step_store import FRAME_FEATURES

LEAST_GLANCES = 3


def load_frame_encoder(params: FrameFeatureParams) -> Clip | Siglip:
    return load_siglip(params.weights) if params.is_siglip else load_clip(params)


def glance_times(
    times: Sequence[float], segments: Iterable[Segment], every: int, least: int = LEAST_GLANCES
) -> list[float]:
    """The sampled frames that get a vector: one in `every`, evenly spread in each segment."""
    chosen = set()
    for segment in segments:
        inside = segment.among(times)
        count = min(max(round(len(inside) / every), least), len(inside))
        chosen |= {times[inside[(2 * n + 1) * len(inside) // (2 * count)]] for n in range(count)}
    return sorted(chosen)


def encode_frames(
    jpegs: Mapping[float, bytes], times: Iterable[float], params: FrameFeatureParams
) -> Float[Tensor, "frame dim"]:
    """A frame that has not changed takes the vector of the last one that was encoded."""
    rows: list[int] = []

    def changed() -> Iterator[bytes]:
        last, count = None, 0
        for time in times:
            small = thumbnail(jpegs[time])
            if last is None or not is_unchanged(last, small):
                last, count = small, count + 1
                yield jpegs[time]
            rows.append(count - 1)

    return load_frame_encoder(params).encode_frames(changed())[rows]


def write_frame_features(
    frames: Path, segments: Sequence[Segment], params: FrameFeatureParams, path: Path
) -> None:
    times = glance_times(sampled_times(frames), segments, params.every)
    jpegs = dict(zip(times, read_jpegs(frames, times), strict=True))
    vectors = encode_frames(jpegs, times, params).numpy()
    FRAME_FEATURES.write(path, {"time_seconds": times, "vector": vectors}, params.weights)
