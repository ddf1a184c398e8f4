"""The tables that lead from frames to steps: vectors of both, and each step's chosen frames."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa
import torch
from torch import Tensor

from cookref.recipe.records import Recipe
from cookref.store.tables import VECTOR, Table, vectors
from cookref.vision.best_frames import FrameChoice, choose_frames
from cookref.vision.glances import Glances

_STEP = {"language": pa.string(), "step": pa.int32()}
FRAME_FEATURES = Table("frame features", {"time_seconds": pa.float64(), "vector": VECTOR})
STEP_VECTORS = Table("step vectors", _STEP | {"vector": VECTOR})
BEST_FRAMES = Table(
    "best frames",
    _STEP
    | {"best_seconds": pa.float64(), "thirds_seconds": pa.list_(pa.float64()), "vector": VECTOR},
)


def write_step_vectors(by_language: Mapping[str | None, Tensor], model: str, path: Path) -> None:
    keys = [(language, step) for language, own in by_language.items() for step in range(len(own))]
    columns = dict(zip(_STEP, zip(*keys, strict=True), strict=True))
    STEP_VECTORS.write(
        path, columns | {"vector": torch.cat(list(by_language.values())).numpy()}, model
    )


def write_best_frames(
    recipes: Sequence[Recipe], step_vectors: Path, frame_features: Path, path: Path
) -> None:
    glances = read_frame_vectors(frame_features)
    rows: list[dict[str, Any]] = []
    for recipe in recipes:
        steps = read_step_vectors(step_vectors, recipe.language, len(recipe.steps))
        choices = choose_frames(recipe, steps, glances).items()
        rows += [
            {"language": recipe.language, "step": step} | asdict(choice) for step, choice in choices
        ]
    columns = {
        name: [row[name] for row in rows] for name in BEST_FRAMES.columns if name != "vector"
    }
    best = glances.at(columns["best_seconds"])
    BEST_FRAMES.write(
        path, columns | {"vector": best.numpy()}, FRAME_FEATURES.made_by(frame_features)
    )


def read_frame_vectors(path: Path) -> Glances:
    table = FRAME_FEATURES.read(path)
    return Glances(
        table["time_seconds"].to_pylist(), torch.from_numpy(vectors(table["vector"])).float()
    )


def read_choices(path: Path) -> dict[str, dict[int, FrameChoice]]:
    """By language and step."""
    choices: dict[str, dict[int, FrameChoice]] = defaultdict(dict)
    for row in BEST_FRAMES.read(path, [*_STEP, "best_seconds", "thirds_seconds"]).to_pylist():
        choices[row["language"]][row["step"]] = FrameChoice(
            row["best_seconds"], tuple(row["thirds_seconds"])
        )
    return choices


def read_step_vectors(path: Path, language: str | None, steps: int) -> Tensor:
    """From either table; zeros for a step without a row."""
    table = STEP_VECTORS.read(path)
    table = table.filter(
        pa.array([own == language for own in table["language"].to_pylist()], pa.bool_())
    )
    stored = torch.from_numpy(vectors(table["vector"])).float()
    return stored.new_zeros(steps, stored.shape[1]).index_copy(
        0, torch.tensor(table["step"].to_numpy()).long(), stored
    )
