"""A CLIP vector per sampled frame."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from jaxtyping import Float
from torch import Tensor

from cookref.core.pictures import from_jpeg
from cookref.video.store import read_jpegs, sampled_times
from cookref.vision.clip import load_clip
from cookref.vision.params import FrameFeatureParams
from cookref.vision.step_store import FRAME_FEATURES

_AT_ONCE = 64


def encode_jpegs(jpegs: Sequence[bytes], params: FrameFeatureParams) -> Float[Tensor, "frame dim"]:
    clip, parts = load_clip(params), []
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        for start in range(0, max(len(jpegs), 1), _AT_ONCE):
            squares = pool.map(
                lambda jpeg: clip.crop(from_jpeg(jpeg)), jpegs[start : start + _AT_ONCE]
            )
            parts.append(clip.encode_frames(list(squares)))
    return torch.cat(parts)


def write_frame_features(frames: Path, params: FrameFeatureParams, path: Path) -> None:
    times = sampled_times(frames)
    vectors = encode_jpegs(read_jpegs(frames, times), params).numpy()
    FRAME_FEATURES.write(path, {"time_seconds": times, "vector": vectors}, params.weights)
