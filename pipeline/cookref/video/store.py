"""The table of a video's frames. Width and height are the video's own, before any shrinking."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from cookref.store.tables import Table

FRAMES = Table(
    "frames",
    {
        "time_seconds": pa.float64(),
        "width": pa.int32(),
        "height": pa.int32(),
        "scoring_only": pa.bool_(),
        "jpeg": pa.binary(),
    },
)


def read_jpegs(path: Path, times: Sequence[float]) -> list[bytes]:
    table = FRAMES.read(path, ["time_seconds", "jpeg"])
    row = {time: index for index, time in enumerate(table["time_seconds"].to_pylist())}
    return [table["jpeg"][row[time]].as_py() for time in times]


def read_sizes(path: Path) -> dict[float, tuple[int, int]]:
    """The video's width and height at each frame's time."""
    times, *sides = FRAMES.read(path, ["time_seconds", "width", "height"]).to_pydict().values()
    return dict(zip(times, zip(*sides, strict=True), strict=True))


def sampled_times(path: Path) -> list[float]:
    """The frames that models may see: all but those taken only to score a box."""
    rows = FRAMES.read(path, ["time_seconds", "scoring_only"]).to_pylist()
    return [row["time_seconds"] for row in rows if not row["scoring_only"]]
