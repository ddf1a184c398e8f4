"""Whole commands, as users call them. The ratio is the time allowed over the time taken."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import ROOT, Row, race

_BIN = Path(sys.executable).parent


def call(*command: object, cwd: Path = ROOT) -> float:
    """Run a command of this environment, and return its peak memory in gigabytes."""
    variables = os.environ | {"PATH": f"{_BIN}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=variables, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        if status:
            log.seek(0)
            raise RuntimeError(f"{command} failed:\n{log.read()}")
    return round(usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6), 2)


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
