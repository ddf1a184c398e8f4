"""Decoding a video, and going from it to CLIP vectors and best frames."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import open_clip
import torch
import torch.nn.functional as F
from PIL import Image

from benchmarks.footage import FPS, SECONDS, video
from benchmarks.harness import Row, defaults, ours_in_both_precisions, race, row
from cookref.recipe.records import Recipe, Segment, Step
from cookref.runtime.device import device
from cookref.runtime.hub import model_file
from cookref.store.tables import vectors
from cookref.video import read_frames
from cookref.video.params import FrameParams
from cookref.video.sampling import write_frames
from cookref.video.segments import segments_of
from cookref.vision.best_frames import choose_frames
from cookref.vision.clip import load_clip
from cookref.vision.frame_features import write_frame_features
from cookref.vision.params import FrameFeatureParams
from cookref.vision.step_store import FRAME_FEATURES

_TIMES = [second + 0.5 for second in range(SECONDS)]
_NUMBERS = [int(time * FPS) for time in _TIMES]
_STEP_SECONDS = 20
_TEXTS = ["peel the garlic", "grate the cucumber", "chop the cucumber"] * 3
CLIP = FrameFeatureParams(
    architecture="ViT-B-32-quickgelu", weights="timm/vit_base_patch32_clip_224.openai"
)


def usual_clip() -> tuple[Any, Any, Any]:
    weights = str(model_file(CLIP.weights, "open_clip_model.safetensors"))
    model, _, preprocess = open_clip.create_model_and_transforms(
        CLIP.architecture, weights, device=device()
    )
    return model.eval(), preprocess, open_clip.get_tokenizer(CLIP.architecture)


def _with_decord(path: Path) -> Any:
    import decord

    return decord.VideoReader(str(path)).get_batch(_NUMBERS).asnumpy()


def decoding() -> Iterator[Row]:
    from torchcodec.decoders import VideoDecoder

    path = video(720)
    seconds, outputs = race(
        {
            "ours": lambda _: np.array(read_frames(path, _TIMES)[::20]),
            "decord": lambda _: _with_decord(path)[::20].copy(),
            "torchcodec": lambda _: (
                VideoDecoder(path, dimension_order="NHWC", num_ffmpeg_threads=0)
                .get_frames_at(_NUMBERS)
                .data[::20]
                .numpy()
                .copy()
            ),
        }
    )
    difference = max(
        np.abs(own[0].astype(int) - outputs["ours"][0]).mean() for own in outputs.values()
    )
    yield row(
        "decode 1 frame a second, 720p",
        2,
        seconds,
        difference < 1,
        mean_pixel_difference=round(difference, 3),
    )


def best_frames() -> Iterator[Row]:
    model, preprocess, tokenize = usual_clip()
    steps = (
        Step(text, segment=Segment(n * _STEP_SECONDS, (n + 1) * _STEP_SECONDS))
        for n, text in enumerate(_TEXTS)
    )
    recipe = Recipe("bench", tuple(steps))
    segments = segments_of([recipe])

    @torch.no_grad()
    def usual(_: int) -> Any:
        pixels = torch.stack(
            [preprocess(Image.fromarray(frame)) for frame in _with_decord(path)]
        ).to(device())
        frames = F.normalize(torch.cat([model.encode_image(part) for part in pixels.split(32)]))
        texts = F.normalize(model.encode_text(tokenize(_TEXTS).to(device())))
        best = [
            int((own @ text).argmax())
            for own, text in zip(frames.split(_STEP_SECONDS), texts, strict=True)
        ]
        return frames.cpu(), best

    def prepare() -> Callable[[int], Any]:
        clip = load_clip(CLIP)

        def ours(_: int) -> Any:
            with tempfile.TemporaryDirectory() as folder:
                shard, features = Path(folder, "frames"), Path(folder, "features")
                write_frames(
                    {0.0: path},
                    segments,
                    [],
                    defaults(FrameParams),
                    shard,
                )
                write_frame_features(shard, segments, CLIP, features)
                frames = torch.from_numpy(vectors(FRAME_FEATURES.read(features)["vector"])).float()
            choices = choose_frames(recipe, clip.encode_texts(_TEXTS), _TIMES, frames)
            return frames, [int(own.best_seconds) % _STEP_SECONDS for own in choices.values()]

        return ours

    for height in (720, 360):
        path = video(height)
        seconds, outputs = race(ours_in_both_precisions(prepare) | {"decord and open_clip": usual})
        our_frames, our_best = outputs["ours"][0]
        their_frames, their_best = outputs["decord and open_clip"][0]
        cosines = F.cosine_similarity(our_frames, their_frames)
        yield row(
            f"video to CLIP vectors and best frames, {height}p",
            4,
            seconds,
            bool(cosines.mean() >= 0.99),
            mean_cosine=round(float(cosines.mean()), 4),
            least_cosine=round(float(cosines.min()), 4),
            frames_under_0_99=f"{(cosines < 0.99).sum()} of {len(cosines)}",
            same_best_frames=f"{np.equal(our_best, their_best).sum()} of {len(_TEXTS)}",
            seconds_per_hour_of_video=round(seconds["ours"] * 3600 / SECONDS, 1),
        )
