"""Decoding a video, and going from it to frame vectors."""

import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch.nn.functional as F
from torch import Tensor

from benchmarks.footage import FPS, SECONDS, steps, training_frames, video
from benchmarks.harness import Row, Scores, defaults, in_float32, race, row, within
from benchmarks.stock import StockSiglip, decoded
from cookref import Recipe
from cookref.video import read_frames
from cookref.video.params import FrameParams
from cookref.video.sampling import write_frames
from cookref.video.segments import segments_of
from cookref.vision.frame_features import load_frame_encoder, write_frame_features
from cookref.vision.params import FrameFeatureParams
from cookref.vision.step_store import read_frame_vectors
from cookref.vision.text_map_inputs import plain

EACH_SECOND = [second + 0.5 for second in range(SECONDS)]
_LEAST_COSINE = 0.99
_SCORED_VIDEOS = 24


def decoding() -> Iterator[Row]:
    import decord

    path, numbers = video(720), [int(time * FPS) for time in EACH_SECOND]
    seconds, outputs = race(
        {
            "ours": lambda _: read_frames(path, EACH_SECOND),
            "decord": lambda _: decord.VideoReader(str(path)).get_batch(numbers).asnumpy(),
            "torchcodec": lambda _: decoded(path, EACH_SECOND).permute(0, 2, 3, 1).numpy(),
        }
    )
    difference = max(
        float(np.abs(frame.astype(int) - ours).mean())
        for own in outputs.values()
        for frame, ours in zip(own[0], outputs["ours"][0], strict=True)
    )
    yield row(
        "decode 1 frame a second, 720p",
        2,
        seconds,
        difference < 1,
        mean_pixel_difference=round(difference, 3),
    )


def best_frames() -> Iterator[Row]:
    """Both sides encode a frame a second, though by default cookref encodes only one in four."""
    path, stock = video(720), StockSiglip()
    params = defaults(FrameFeatureParams, every=1)
    segments = segments_of([Recipe("bench", tuple(steps()))])

    def ours(_: int) -> Tensor:
        with tempfile.TemporaryDirectory() as folder:
            frames, features = Path(folder, "frames"), Path(folder, "features")
            write_frames({0.0: path}, segments, [], defaults(FrameParams), frames)
            write_frame_features(frames, segments, params, features)
            return read_frame_vectors(features).vectors

    scores, reference = _own_frames_chosen(), in_float32("best_frames", _own_frames_chosen)
    stock.frames(decoded(path, EACH_SECOND[:1]))
    seconds, outputs = race(
        {"ours": ours, "torchcodec and SigLIP": lambda _: stock.frames(decoded(path, EACH_SECOND))},
        rounds=2,
    )
    vectors, usual = (own[0] for own in outputs.values())
    least = float(F.cosine_similarity(vectors, usual).min())
    yield row(
        "video to frame vectors, 720p",
        2.5,
        seconds,
        least >= _LEAST_COSINE and within(1.5, scores, reference),
        scores=scores,
        float32_scores=reference,
        least_cosine=round(least, 4),
        frames=len(vectors),
        frames_skipped_as_unchanged=len(vectors) - len(vectors.unique(dim=0)),
    )


def _own_frames_chosen() -> Scores:
    """How often a YouCook2 sentence picks its own among its video's three frames."""
    encoder = load_frame_encoder(defaults(FrameFeatureParams))
    videos = [list(own) for _, own in groupby(training_frames(), lambda own: own["video_id"])]
    right: list[Any] = []
    for frames in videos[:_SCORED_VIDEOS]:
        sentences = [plain(own["sentence"]) for own in frames]
        pictures = encoder.encode_frames(own["file"].read_bytes() for own in frames)
        chosen = (encoder.encode_texts(sentences) @ pictures.T).argmax(1).tolist()
        right += [sentences[best] == own for best, own in zip(chosen, sentences, strict=True)]
    return {"best_frame_accuracy": round(100 * sum(right) / len(right), 2)}
