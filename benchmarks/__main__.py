"""Run the comparisons, or the benchmarks named, and replace their rows in the report."""

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from unittest.mock import patch

from benchmarks.harness import DATA, ROOT, SCRATCH, Row
from benchmarks.passes import measure, passes
from cookref.store.files import write_json

# Each is a module and a function in it. These run with bfloat16 on, and then with it off.
COMPARISONS = {
    "recipes": "resolving.recipes",
    "best_frames": "frames.best_frames",
    "boxes": "regions.boxes",
}
# The processor does not matter to these.
COUNTS = {"operator_calls": "training.operator_calls"}
ON_REQUEST = {
    "decoding": "frames.decoding",
    "long_video": "regions.long_video",
    "commands": "interfaces.commands",
    "stages": "scaling.stages",
    "nothing_to_do": "scaling.nothing_to_do",
}
BENCHMARKS = COMPARISONS | COUNTS | ON_REQUEST
REPORT = ROOT / "reports" / "benchmarks.json"


def main(names: Sequence[str]) -> None:
    if not DATA.is_dir():
        sys.exit(f"{DATA}: no such folder. Set COOKREF_DATA to the real data; see docs/speed.md.")
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"No benchmark is called {unknown.pop()}. Choose among: {', '.join(BENCHMARKS)}.")
    earlier = json.loads(REPORT.read_text()) if names and REPORT.exists() else []
    rows = [row for row in earlier if row.get("benchmark") in BENCHMARKS.keys() - set(names)]
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or COMPARISONS | COUNTS:
            for limits in passes() if name in COMPARISONS else [{}]:
                rows += _in_own_process(name, limits | {SCRATCH: scratch})
                write_json(REPORT, rows)
    print(*map(_line, rows), sep="\n")
    if wrong := {row["name"] for row in rows if row.get("agrees") is False}:
        sys.exit(f"Outputs disagree in: {', '.join(sorted(wrong))}")


def _in_own_process(name: str, environment: dict[str, str]) -> list[Row]:
    """The libraries choose their instructions once, as they start."""
    with patch.dict(os.environ, environment), ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return [
            {"benchmark": name} | own for own in pool.submit(measure, BENCHMARKS[name]).result()
        ]


def _line(row: Row) -> str:
    result = f"{row.get('ratio', '-')} (target {row.get('target', '-')})"
    return f"{row['name']:48} {result:20} {row['processor']}"


if __name__ == "__main__":
    main(sys.argv[1:])
