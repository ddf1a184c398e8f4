"""The table of a video's regions, a row each: cookref's own, or a user's."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor

from cookref.errors import CookrefError
from cookref.store.tables import VECTOR, Table, vectors
from cookref.vision.regions import Regions, joined

_GIVEN = {
    "time_seconds": pa.float64(),
    "xyxy": pa.list_(pa.float32(), 4),
    "objectness": pa.float32(),
    "vector": VECTOR,
}
USERS_REGIONS = Table("regions", _GIVEN)
REGIONS = Table("regions", _GIVEN | {"scale": pa.float32(), "shift": pa.float32()})
_USERS_SCALE = 15.0


def write_regions(by_time: Mapping[float, Regions], made_by: str, path: Path) -> None:
    columns = {name: column.numpy() for name, column in joined(by_time.values())._asdict().items()}
    times = np.repeat(list(by_time), [len(own.xyxy) for own in by_time.values()])
    REGIONS.write(
        path, columns | {"time_seconds": times, "xyxy": columns["xyxy"].tolist()}, made_by
    )


def read_regions(path: Path) -> dict[float, Regions]:
    table = REGIONS.read(path)
    return _by_time(table, *(torch.tensor(table[name].to_numpy()) for name in ("scale", "shift")))


def _read_users(path: Path) -> dict[float, Regions]:
    """Features from another model have no text side here, so only objectness starts their score."""
    try:
        table = USERS_REGIONS.read(path).sort_by(
            [("time_seconds", "ascending"), ("objectness", "descending")]
        )
        kinds = _GIVEN | {"vector": pa.list_(pa.float32(), len(table["vector"][0]))}
        table = table.cast(pa.schema(kinds))
        objectness = torch.tensor(table["objectness"].to_numpy())
        shift = (
            (objectness - objectness.mean()) / (objectness.std(correction=0) + 1e-6) / _USERS_SCALE
        )
        by_time = _by_time(table, torch.full_like(shift, _USERS_SCALE), shift)
    except (pa.ArrowException, IndexError, TypeError, ValueError) as error:
        raise CookrefError(
            f"{path}: {error}. Give each region a row, as docs/formats.md shows."
        ) from None
    every = joined(by_time.values())
    if (
        not all(column.isfinite().all() for column in every)
        or not 0 <= every.xyxy.min() <= every.xyxy.max() <= 1
    ):
        raise CookrefError(
            f"{path}: need finite values, and boxes as fractions of the frame from 0 to 1."
        )
    return {
        t: own._replace(vector=torch.nn.functional.normalize(own.vector))
        for t, own in by_time.items()
    }


def _by_time(table: pa.Table, scale: Tensor, shift: Tensor) -> dict[float, Regions]:
    times, counts = np.unique(table["time_seconds"].to_numpy().round(3), return_counts=True)
    xyxy, vector = (torch.from_numpy(vectors(table[name])).float() for name in ("xyxy", "vector"))
    columns = xyxy, torch.tensor(table["objectness"].to_numpy()), vector, scale, shift
    frames = zip(*(column.split(counts.tolist()) for column in columns), strict=True)
    return {time: Regions(*own) for time, own in zip(times.tolist(), frames, strict=True)}


def import_regions(users: Path, times: Sequence[float], path: Path) -> None:
    by_time = _read_users(users)
    if missing := [time for time in times if time not in by_time]:
        raise CookrefError(
            f"{users}: no regions at {missing[0]:g} s. Give some for every time in "
            "features/best_frames and features/scored_boxes.parquet."
        )
    write_regions({time: by_time[time] for time in times}, "the user's own", path)
