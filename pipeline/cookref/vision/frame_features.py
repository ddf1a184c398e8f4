"""A CLIP vector per sampled frame."""

from pathlib import Path

from cookref.video.store import read_jpegs, sampled_times
from cookref.vision.clip import load_clip
from cookref.vision.params import FrameFeatureParams
from cookref.vision.step_store import FRAME_FEATURES


def write_frame_features(frames: Path, params: FrameFeatureParams, path: Path) -> None:
    times = sampled_times(frames)
    vectors = load_clip(params).encode_frames(read_jpegs(frames, times)).numpy()
    FRAME_FEATURES.write(path, {"time_seconds": times, "vector": vectors}, params.weights)
