"""Top-1 localization at IoU > 0.5. A gold box that a method gave no answer for is wrong.

`accuracy` counts every answer. `end_to_end` counts only those that a user would be shown.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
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
Answered = dict[tuple[int, float], dict[str, Any]]  # By track and time.
Answers = dict[str, Answered]  # By method.
_DISTINCT_IOU = 0.3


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
        method: [is_hit(box, own.get((box.track, box.time_seconds))) for box in visible]
        for method, own in answers.items()
        if any((box.track, box.time_seconds) in own for box in visible)
    }
    if "model" not in hits:
        return {"boxes": len(visible)}
    methods, pairs = {}, distinct_pairs(visible)
    for method, own in hits.items():
        shown = [_is_shown(box, answers[method]) for box in visible]
        right = [a and b for a, b in zip(own, shown, strict=True)]
        by_kind = {
            kind: [
                hit
                for hit, box in zip(own, visible, strict=True)
                if kinds[box.video_id, box.mention] == kind
            ]
            for kind in ("nominal", "pronoun", "zero")
        }
        methods[method] = {
            "end_to_end": percent(sum(right), len(right)),
            "end_to_end_interval": interval(_per_video(visible, right)),
            "shown": percent(sum(shown), len(shown)),
            "both_right": f"{sum(right[a] and right[b] for a, b in pairs)} of {len(pairs)}",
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


def distinct_pairs(boxes: Sequence[GoldBox]) -> list[tuple[int, int]]:
    """The positions of every two things that lie apart in one frame."""
    frames = defaultdict(list)
    for row, box in enumerate(boxes):
        frames[box.video_id, box.time_seconds].append(row)
    return [
        (a, b)
        for rows in frames.values()
        for a, b in combinations(rows, 2)
        if boxes[a].mention != boxes[b].mention
        and iou(np.array(boxes[a].xyxy), np.array(boxes[b].xyxy)) < _DISTINCT_IOU
    ]


def _is_shown(box: GoldBox, answers: Answered) -> bool:
    return bool(answers.get((box.track, box.time_seconds), {}).get("shown"))


def is_hit(box: GoldBox, answer: dict[str, Any] | None) -> bool:
    return answer is not None and bool(iou(np.array(box.xyxy), np.array(answer["xyxy"])) > 0.5)


def _per_video(boxes: Sequence[GoldBox], hits: Sequence[bool]) -> Fractions:
    videos: dict[str, list[bool]] = {}
    for box, hit in zip(boxes, hits, strict=True):
        videos.setdefault(box.video_id, []).append(hit)
    return [(sum(own), len(own)) for own in videos.values()]


def _visibility(boxes: Sequence[GoldBox], answers: Answered) -> dict[str, str]:
    """How often a box is shown for things in view, and for things flagged as outside it."""
    shown = {}
    for state in ("visible", "outside"):
        own = [_is_shown(box, answers) for box in boxes if box.state == state]
        shown[f"shown_when_{state}"] = f"{sum(own)} of {len(own)}"
    return shown
