"""Run all benchmarks, or those named, and update their rows in the report."""

import json
import sys

import torch

from benchmarks import frames, interfaces, regions, resolving, scaling, training
from benchmarks.harness import DATA, ROOT
from cookref.runtime.device import device, fast_dtype
from cookref.runtime.memory import tune_memory
from cookref.store.files import write_json

BENCHMARKS = {
    "decoding": frames.decoding,
    "best_frames": frames.best_frames,
    "proposals": regions.proposals,
    "epochs": training.epochs,
    "recipes": resolving.recipes,
    "commands": interfaces.commands,
    "stages": scaling.stages,
    "nothing_to_do": scaling.nothing_to_do,
}


def main(names: list[str]) -> None:
    if not DATA.is_dir():
        sys.exit(f"{DATA}: no such folder. Set COOKREF_DATA to the real data; see docs/speed.md.")
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"No benchmark is called {unknown.pop()}. Choose among: {', '.join(BENCHMARKS)}.")
    tune_memory()  # As the stages and the command line do. The baselines gain too.
    report = ROOT / "reports" / "benchmarks.json"
    rows = {row["name"]: row for row in json.loads(report.read_text())} if report.exists() else {}
    hardware = f"{device()}, {torch.get_num_threads()} threads, {fast_dtype()}"
    for name in names or BENCHMARKS:
        for row in BENCHMARKS[name]():
            print(json.dumps(row), flush=True)
            rows[row["name"]] = row | {"hardware": hardware}
            write_json(report, list(rows.values()))
    if wrong := [name for name, row in rows.items() if row.get("agrees") is False]:
        sys.exit(f"Outputs disagree in: {', '.join(wrong)}")


main(sys.argv[1:])
