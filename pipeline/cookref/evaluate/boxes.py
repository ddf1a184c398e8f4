"""Top-1 localization at IoU > 0.5. A gold box that a method gave no answer for is wrong."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from cookref.corpus.scored_boxes import GoldBox
from cookref.evaluate.intervals import Fractions, interval, paired
from cookref.evaluate.links import percent
from cookref.store.tables import Table
from cookref.vision.geometry import iou

ANSWERS = Table(
    "box answers",
    {
        "method": pa.string(),
        "track": pa.int32(),
        "time_seconds": pa.float64(),
        "xyxy": pa.list_(pa.float32(), 4),
        "shown": pa.bool_(),  # Whether the method would show a box at all.
        "confidence": pa.float32(),
    },
)
Answers = dict[str, dict[tuple[int, float], dict[str, Any]]]  # By method, track and time.


def read_answers(path: Path) -> Answers:
    answers: Answers = {}
    for row in ANSWERS.read(path).to_pylist():
        answers.setdefault(row["method"], {})[row["track"], row["time_seconds"]] = row
    return answers


def box_scores(
    boxes: Sequence[GoldBox], kinds: Mapping[tuple[str, str], str], answers: Answers
) -> dict[str, Any]:
    """Every method on the same boxes. `kinds` gives the kind of each (video id, mention id)."""
    visible = [box for box in boxes if box.state == "visible"]
    hits = {
        method: [_is_hit(box, own.get((box.track, box.time_seconds))) for box in visible]
        for method, own in answers.items()
        if any((box.track, box.time_seconds) in own for box in visible)
    }
    if "model" not in hits:
        return {"boxes": len(visible)}
    methods = {}
    for method, own in hits.items():
        by_kind = {
            kind: [
                hit
                for hit, box in zip(own, visible, strict=True)
                if kinds[box.video_id, box.mention] == kind
            ]
            for kind in ("nominal", "pronoun", "zero")
        }
        methods[method] = {
            "accuracy": percent(sum(own), len(own)),
            "interval": interval(_per_video(visible, own)),
            **{kind: f"{sum(part)} of {len(part)}" for kind, part in by_kind.items()},
            "model_minus_this": paired(
                _per_video(visible, hits["model"]), _per_video(visible, own)
            ),
        }
    return {
        "boxes": len(visible),
        "methods": methods,
        "visibility": _visibility(boxes, answers["model"]),
    }


def _is_hit(box: GoldBox, answer: dict[str, Any] | None) -> bool:
    return answer is not None and bool(iou(np.array(box.xyxy), np.array(answer["xyxy"])) > 0.5)


def _per_video(boxes: Sequence[GoldBox], hits: Sequence[bool]) -> Fractions:
    videos: dict[str, list[bool]] = {}
    for box, hit in zip(boxes, hits, strict=True):
        videos.setdefault(box.video_id, []).append(hit)
    return [(sum(own), len(own)) for own in videos.values()]


def _visibility(
    boxes: Sequence[GoldBox], answers: Mapping[tuple[int, float], dict[str, Any]]
) -> dict[str, str]:
    """How often a box is shown for things in view, and for things flagged as outside it."""
    shown = {}
    for state in ("visible", "outside"):
        own = [answers.get((box.track, box.time_seconds)) for box in boxes if box.state == state]
        shown[f"shown_when_{state}"] = (
            f"{sum(bool(answer and answer['shown']) for answer in own)} of {len(own)}"
        )
    return shown
