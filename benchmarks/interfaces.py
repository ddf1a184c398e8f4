"""Whole commands, as users call them. The ratio is the time allowed over the time taken."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import ROOT, Row, race

_BIN = Path(sys.executable).parent
# A child inherits its parent's peak, so a small process stands between.
_REPORT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def call(*command: object, cwd: Path = ROOT) -> float:
    """Run a command of this environment, and return its peak memory in gigabytes."""
    variables = os.environ | {"PATH": f"{_BIN}{os.pathsep}{os.environ['PATH']}"}
    arguments = [sys.executable, "-S", "-c", _REPORT_PEAK, *map(str, command)]
    result = subprocess.run(arguments, cwd=cwd, env=variables, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"{command} failed:\n{result.stderr}")
    return round(int(result.stdout) / (1e9 if sys.platform == "darwin" else 1e6), 2)


def budget(name: str, allowed: float, seconds: float, **facts: object) -> Row:
    figures = {"allowed_seconds": round(allowed, 2), "seconds": seconds}
    return {"name": name, "ratio": round(allowed / seconds, 2), "target": 1, **figures, **facts}


def commands() -> Iterator[Row]:
    recipe = ROOT / "sample" / "onion.txt"
    seconds, peaks = race(
        {
            "help": lambda _: call("cookref", "--help"),
            "imports": lambda _: call("python", "-c", "import torch, transformers"),
            "resolve": lambda _: call("cookref", "resolve", recipe),
        },
        rounds=5,
    )
    yield budget("cookref --help", 0.3, seconds["help"])
    yield budget(
        "one recipe through the CLI",
        seconds["imports"] + 1.5,
        seconds["resolve"],
        peak_gigabytes=max(peaks["resolve"]),
    )
