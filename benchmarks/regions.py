"""Regions in frames, and the whole way from a video and its timed steps to boxes."""

import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from torch import Tensor
from torchvision.io import decode_image

import cookref
from benchmarks.footage import SECONDS, steps, training_frames, video, write_looped
from benchmarks.frames import EACH_SECOND
from benchmarks.harness import Row, Scores, defaults, in_float32, race, row, within
from benchmarks.interfaces import call
from benchmarks.stock import StockDetector, StockSiglip, decoded
from cookref.store.predictions import read_jsonl
from cookref.video.webvtt import TimedText, to_webvtt
from cookref.vision.best_frames import choose_frames
from cookref.vision.glances import Glances, glance_times
from cookref.vision.params import FrameFeatureParams, RegionParams
from cookref.vision.proposals import Proposer
from experiments.still_boxes import is_right, named_boxes, resolved

_ROUNDS, _FRAMES_PER_ROUND = 3, 6
_SCORED_ONE_IN = 3
_THINGS = ["garlic cloves", "the cucumber"]  # What each step names, which the baseline is told.
_LONG_MINUTES, _ALLOWED_GIGABYTES = 20, 2.5


def boxes() -> Iterator[Row]:
    """Both rows check the same score, for which each part of the way to a box is needed."""
    frames, detector = list(filter(named_boxes, training_frames())), StockDetector()
    score = partial(_box_accuracy, frames[::_SCORED_ONE_IN])
    scores, reference = score(), in_float32("boxes", score)
    checked = partial(
        row, agrees=within(1.5, scores, reference), scores=scores, float32_scores=reference
    )
    params = defaults(RegionParams)
    yield checked("regions", 3, _time_regions(frames, detector), shape=params.shape)
    seconds, facts = _time_boxes(detector)
    yield checked("video and timed steps to boxes, 720p", 2.5, seconds, **facts)


def _box_accuracy(frames: Sequence[dict[str, Any]]) -> Scores:
    resolver, right = cookref.load(), []
    for frame in frames:
        step = resolved(resolver, frame["sentence"], frame["file"])
        right += [is_right(step, box) for box in named_boxes(frame)]
    return {"box_accuracy": round(100 * sum(right) / len(right), 2)}


def _time_regions(frames: Sequence[dict[str, Any]], detector: StockDetector) -> dict[str, float]:
    files = [frame["file"] for frame in frames[::10][: _ROUNDS * _FRAMES_PER_ROUND]]
    proposer = Proposer(defaults(RegionParams), defaults(FrameFeatureParams))

    def ours(number: int) -> list[Tensor]:
        phrases = proposer.encode_phrases(_THINGS)
        found = proposer.propose([file.read_bytes() for file in files[number::_ROUNDS]])
        return [own.xyxy[own.logits(phrases).argmax(1)] for own in found]

    def usual(number: int) -> Tensor:
        return detector.boxes([decode_image(str(file)) for file in files[number::_ROUNDS]], _THINGS)

    detector.boxes([decode_image(str(files[0]))], _THINGS)
    return race({"ours": ours, "OWL-ViT in transformers": usual}, _ROUNDS)[0]


def _time_boxes(detector: StockDetector) -> tuple[dict[str, float], dict[str, Any]]:
    """The baseline encodes a frame a second, and is timed again on only cookref's frames."""
    path, recipe = video(720), cookref.Recipe("bench", tuple(steps()), "en")
    resolver, siglip = cookref.load(), StockSiglip()
    segments = [step.segment for step in recipe.steps if step.segment]
    fewer = glance_times(EACH_SECOND, segments, defaults(FrameFeatureParams).every)

    def usual(times: list[float], _: int) -> list[Tensor]:
        pictures, texts = decoded(path, times), siglip.texts([step.text for step in recipe.steps])
        choices = choose_frames(recipe, texts, Glances(times, siglip.frames(pictures)))
        return [
            detector.boxes(pictures[list(map(times.index, own.key_times))], [_THINGS[step]])
            for step, own in choices.items()
        ]

    siglip.frames(decoded(path, fewer[:1]))
    siglip.texts(_THINGS)
    seconds, outputs = race(
        {
            "ours": lambda _: resolver.resolve(recipe, path),
            "torchcodec, SigLIP and OWL-ViT": partial(usual, EACH_SECOND),
            "on our frames": partial(usual, fewer),
        },
        rounds=2,
    )
    return seconds, {
        "ratio_on_our_frames": round(seconds.pop("on our frames") / seconds["ours"], 2),
        "frames_encoded": {"ours, at most": len(fewer), "baseline": len(EACH_SECOND)},
        "boxes_in_our_tracks": sum(len(own.track) for _, own in outputs["ours"][0].mentions()),
    }


def long_video() -> Iterator[Row]:
    """The peak memory of the command, with timed steps and no speech."""
    times = _LONG_MINUTES * 60 // SECONDS
    lines = [
        TimedText(step.segment.start_seconds, step.segment.end_seconds, step.text)
        for step in steps(times)
        if step.segment
    ]
    with tempfile.TemporaryDirectory() as folder:
        video_frames, recipe = Path(folder, "long.mp4"), Path(folder, "steps.vtt")
        write_looped(video(1080), times, video_frames)
        recipe.write_text(to_webvtt(lines, "en"), "utf-8")
        output = Path(folder, "out.jsonl")
        command = (
            "cookref",
            "resolve",
            recipe,
            "--video",
            video_frames,
            "--format=json",
            "--output",
            output,
        )
        seconds, peaks = race({"ours": lambda _: call(*command)}, rounds=1)
        boxed = sum(bool(own.box) for _, own in read_jsonl(output)[0].mentions())
    yield {
        "name": f"peak memory, {_LONG_MINUTES} minutes of 1080p",
        "ratio": round(_ALLOWED_GIGABYTES / peaks["ours"][0], 2),
        "target": 1,
        "agrees": boxed > 0,
        "peak_gigabytes": peaks["ours"][0],
        "seconds": seconds["ours"],
        "steps": len(lines),
        "mentions_with_boxes": boxed,
    }
