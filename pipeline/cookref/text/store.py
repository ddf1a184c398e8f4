"""The frozen layers' output for a corpus, one row per piece."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor

from cookref.errors import CookrefError
from cookref.recipe.records import Recipe
from cookref.runtime.device import precision
from cookref.runtime.progress import progress
from cookref.store.tables import VECTOR, Table, vectors
from cookref.text.checkpoint import Checkpoint
from cookref.text.document import DocumentReader, batches
from cookref.text.encoder import FrozenEncoder
from cookref.text.params import TextFeatureParams

PIECES = Table("pieces", {"video_id": pa.string(), "language": pa.string(), "vector": VECTOR})
_RECIPES_PER_SHARD = 64
_IN = " in "  # The precision follows. Any will do for any model, and older stores name none.


def write_text_features(recipes: Sequence[Recipe], params: TextFeatureParams, folder: Path) -> None:
    reader = DocumentReader(params.encoder)
    encoder = FrozenEncoder(Checkpoint(params.encoder), params.frozen_layers)
    made_by = f"{_maker(params)}{_IN}{precision()}"
    for first in progress(range(0, len(recipes), _RECIPES_PER_SHARD), "Encoding text"):
        shard = recipes[first : first + _RECIPES_PER_SHARD]
        documents = [reader.read(recipe) for recipe in shard]
        encoded = [own for part in batches(documents) for own in encoder.encode(documents[part])]
        lengths = [len(own) for own in encoded]
        columns = {
            "video_id": np.repeat([recipe.id for recipe in shard], lengths),
            "language": np.repeat([str(recipe.language) for recipe in shard], lengths),
            "vector": torch.cat(encoded).cpu().numpy(),
        }
        PIECES.write(folder / f"{first:07}.parquet", columns, made_by)


def read_text_features(
    folder: Path, recipes: Sequence[Recipe], params: TextFeatureParams
) -> list[Tensor]:
    """The vectors of each recipe given, mapped from a scratch file: memory need not hold them."""
    wanted, places, rows = {(recipe.id, recipe.language) for recipe in recipes}, {}, 0
    with tempfile.TemporaryFile(dir=folder.parent) as scratch:
        for key, own in _stored(folder, _maker(params)):
            if key in wanted:
                scratch.write(own.numpy().tobytes())
                places[key], rows = slice(rows, rows + len(own)), rows + len(own)
        if not rows:
            return []
        mapped = torch.from_numpy(np.memmap(scratch, np.float16)).view(rows, -1)
    return [mapped[places[recipe.id, str(recipe.language)]] for recipe in recipes]


def _maker(params: TextFeatureParams) -> str:
    return f"{params.encoder} layer {params.frozen_layers}"


def _stored(folder: Path, made_by: str) -> Iterator[tuple[tuple[str, str], Tensor]]:
    for path in sorted(folder.glob("*.parquet")):
        maker = PIECES.made_by(path)
        if made_by not in (maker, maker.rpartition(_IN)[0]):
            raise CookrefError(
                f"{path} was made by {maker}, but the model needs {made_by}. "
                "Set text_features in params.yaml to match, and run `dvc repro`."
            )
        table = PIECES.read(path)
        lengths = Counter(
            zip(*table.select(["video_id", "language"]).to_pydict().values(), strict=True)
        )
        own = torch.from_numpy(vectors(table["vector"])).split(list(lengths.values()))
        yield from zip(lengths, own, strict=True)
