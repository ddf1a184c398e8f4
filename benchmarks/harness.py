"""Timing rivals in turn, and what every benchmark needs."""

import json
import os
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import torch
import yaml

from cookref.runtime.device import device
from cookref.runtime.params import Params

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("COOKREF_DATA", ROOT.parent / "shared" / "data"))
SCRATCH = "COOKREF_BENCH_SCRATCH"  # Names a folder that lasts for one run.
Row = dict[str, Any]
Scores = dict[str, float]


def defaults(record: type[Params], **changes: Any) -> Any:
    return record(**yaml.safe_load((ROOT / "params.yaml").read_text())[record.section] | changes)


def precision(name: str | None) -> AbstractContextManager[object]:
    """None leaves the choice as it is."""
    return patch.dict(os.environ, {"COOKREF_PRECISION": name} if name else {})


def race(
    rivals: Mapping[str, Callable[[int], Any]], rounds: int = 3
) -> tuple[dict[str, float], dict[str, list[Any]]]:
    """Each rival's median seconds, and its outputs. A rival is called with the round's number."""
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    outputs: dict[str, list[Any]] = {name: [] for name in rivals}
    for number in range(rounds):
        for name, rival in rivals.items():
            start = time.perf_counter()
            outputs[name].append(rival(number))
            if device().type != "cpu":
                torch.accelerator.synchronize()
            seconds[name].append(time.perf_counter() - start)
    return {name: round(median(own), 4) for name, own in seconds.items()}, outputs


def in_float32(name: str, score: Callable[[], Scores]) -> Scores:
    """What `score` gives in float32. It must load its own models. A run's passes share it."""
    kept = Path(os.environ[SCRATCH]) / f"{name}.json"
    if not kept.exists():
        with precision("float32"):
            kept.write_text(json.dumps(score()))
    return json.loads(kept.read_text())


def within(points: float, scores: Scores, reference: Scores) -> bool:
    return all(abs(scores[name] - own) <= points for name, own in reference.items())


def row(name: str, target: float, seconds: Mapping[str, float], agrees: bool, **facts: Any) -> Row:
    """The ratio is of the fastest other rival to the one called "ours"."""
    baseline = min(own for rival, own in seconds.items() if not rival.startswith("ours"))
    return {
        "name": name,
        "ratio": round(baseline / seconds["ours"], 2),
        "target": target,
        "agrees": bool(agrees),
        "median_seconds": seconds,
        **facts,
    }
