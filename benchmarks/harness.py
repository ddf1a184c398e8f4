"""Timing rivals in turn, and what every benchmark needs."""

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

from cookref.runtime.params import Params

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("COOKREF_DATA", ROOT.parent / "shared" / "data"))
Row = dict[str, Any]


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
            with precision("float32" if name == "ours_float32" else None):
                start = time.perf_counter()
                outputs[name].append(rival(number))
                if torch.cuda.is_available():
                    torch.cuda.synchronize()
                seconds[name].append(time.perf_counter() - start)
    return {name: round(median(own), 4) for name, own in seconds.items()}, outputs


def ours_in_both_precisions(
    prepare: Callable[[], Callable[[int], Any]],
) -> dict[str, Callable[[int], Any]]:
    """`prepare` loads the models, outside the timing."""
    rivals = {}
    for name, own in (("ours", None), ("ours_float32", "float32")):
        with precision(own):
            rivals[name] = prepare()
    return rivals


def row(name: str, target: float, seconds: Mapping[str, float], agrees: bool, **facts: Any) -> Row:
    """The ratio is to the fastest baseline."""
    baseline = min(own for rival, own in seconds.items() if not rival.startswith("ours"))
    ratios = {
        f"ratio{rival[4:]}": round(baseline / own, 2)
        for rival, own in seconds.items()
        if rival.startswith("ours")
    }
    return {
        "name": name,
        **ratios,
        "target": target,
        "agrees": bool(agrees),
        "median_seconds": seconds,
        **facts,
    }
