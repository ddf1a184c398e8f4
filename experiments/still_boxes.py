"""Boxes as a user gets them: each frame is a video of its own, with one sentence of raw text.

    python -m experiments.still_boxes FRAMES/manifest.jsonl --split test

Each line of the manifest has a frame's `file`, `video_id`, `mmar_split` and `sentence`, and its
`boxes`, each with a `label` and `xyxy` in pixels. A label stands for the predicted mention that
shares most words with it. If there is none, or it gets no box, the label counts as wrong.
"""

import json
import random
import shutil
import tempfile
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import typer

import cookref
from cookref import Segment, Step
from cookref.corpus.mention_boxes import stems
from cookref.evaluate.intervals import interval
from cookref.resolve.resolver import Resolver
from cookref.runtime.progress import progress
from cookref.vision.geometry import iou


def is_right(step: Step, box: dict[str, Any]) -> bool:
    label = stems(box["label"])
    worded = [(stems(step.phrase(m)), m) for m in step.mentions if m.kind != "zero"]
    matches = [(len(own & label) / len(own | label), m) for own, m in worded if own & label]
    _, mention = max(matches, key=lambda match: match[0], default=(0, None))
    return bool(mention and mention.box) and overlap(mention.box.xyxy, box["xyxy"]) > 0.5


def overlap(a: Any, b: Any) -> float:
    return float(iou(np.array(a), np.array(b)))


def named_boxes(frame: dict[str, Any]) -> list[dict[str, Any]]:
    return [box for box in frame["boxes"] if box["label"] != "(implicit)"]


def resolved(resolver: Resolver, sentence: str, picture: Path) -> Step:
    with tempfile.TemporaryDirectory() as video:
        shutil.copy(picture, Path(video, "00000500.jpg"))
        return resolver.resolve([Step(sentence, segment=Segment(0, 1))], video).steps[0]


def main(manifest: Path, split: str = "test", model: Path | None = None) -> None:
    resolver, rng = cookref.load(model), random.Random(0)
    lines = map(json.loads, manifest.read_text("utf-8").splitlines())
    frames = [line for line in lines if line["mmar_split"] == split]
    outcomes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for frame in progress(frames, "Frames"):
        video_id = frame["video_id"]
        if not (boxes := named_boxes(frame)):
            continue
        other = rng.choice([line for line in frames if line["video_id"] != video_id])
        picture = manifest.parent / frame["file"]
        own, foreign = (resolved(resolver, line["sentence"], picture) for line in (frame, other))
        right = [is_right(own, box) for box in boxes]
        outcomes["Right, end to end"][video_id] += right
        outcomes["Two distinct things, both right"][video_id] += [
            right[a] and right[b]
            for a, b in combinations(range(len(boxes)), 2)
            if boxes[a]["label"] != boxes[b]["label"]
            and overlap(boxes[a]["xyxy"], boxes[b]["xyxy"]) < 0.3
        ]
        outcomes["Things of another recipe that get a box"][video_id] += [
            mention.box is not None for mention in foreign.mentions
        ]
    for name, videos in outcomes.items():
        fractions = [(sum(own), len(own)) for own in videos.values()]
        part, whole = map(sum, zip(*fractions, strict=True))
        low, high = interval(fractions)
        print(f"{name}: {part / max(whole, 1):.1%} ({part} of {whole}; {low:.0f} to {high:.0f})")


if __name__ == "__main__":
    typer.run(main)
