"""Vectors of a video's frames, from the picture encoder that the params name."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from jaxtyping import Float
from torch import Tensor

from cookref.recipe.records import Segment
from cookref.runtime.device import precision
from cookref.runtime.progress import progress
from cookref.video.frame_changes import is_unchanged, thumbnail
from cookref.video.store import read_jpegs, sampled_times
from cookref.vision.clip import Clip, load_clip
from cookref.vision.glances import LEAST_GLANCES, Glances, glance_times
from cookref.vision.params import FrameFeatureParams
from cookref.vision.siglip import Siglip, load_siglip
from cookref.vision.step_store import FRAME_FEATURES


def load_frame_encoder(params: FrameFeatureParams) -> Clip | Siglip:
    return load_siglip(params.weights) if params.is_siglip else load_clip(params)


def glance(
    jpegs: Mapping[float, bytes],
    times: Sequence[float],
    segments: Iterable[Segment],
    params: FrameFeatureParams,
    least: int = LEAST_GLANCES,
) -> Glances:
    """At some of the sampled `times` in each segment."""
    chosen = glance_times(times, segments, params.every, least)
    return Glances(chosen, encode_frames(jpegs, progress(chosen, "Watching"), params))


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
    times = sampled_times(frames)
    seen = glance(dict(zip(times, read_jpegs(frames, times), strict=True)), times, segments, params)
    columns = {"time_seconds": seen.times, "vector": seen.vectors.numpy()}
    FRAME_FEATURES.write(path, columns, f"{params.weights} in {precision()}")
