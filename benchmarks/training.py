"""Operator calls in a training update, each of which a GPU waits for, beside commit 7ad162b's."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import DATA, ROOT, Row

_BASELINE = "7ad162b"


def operator_calls() -> Iterator[Row]:
    with TemporaryDirectory() as earlier:
        files = ["git", "archive", _BASELINE, "pipeline", "params.yaml"]
        archive = subprocess.check_output(files, cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=earlier, check=True)
        calls = {"ours": _count(ROOT), _BASELINE: _count(Path(earlier))}
    shares = {name: round(own / calls[_BASELINE][name], 3) for name, own in calls["ours"].items()}
    yield {"name": "operator calls in an update", "share": shares, "target": 0.25, "calls": calls}


def _count(checkout: Path) -> dict[str, int]:
    script = Path(__file__).with_name("count_operators.py")
    printed = subprocess.check_output(
        [sys.executable, "-P", script, checkout, DATA / "mmar" / "datasets.zip"],
        env=os.environ | {"COOKREF_PRECISION": "float32", "CUDA_VISIBLE_DEVICES": ""},
    )
    return json.loads(printed)
