"""Parquet files with a declared schema, a format version and the model that made them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from cookref.errors import CookrefError
from cookref.store.files import atomic


@dataclass(frozen=True)
class Table:
    """One kind of table. A column of type `VECTOR` holds fixed-size float16 lists of any width."""

    name: str
    columns: Mapping[str, pa.DataType]
    version: int = 1

    def write(self, path: Path, columns: Mapping[str, Any], made_by: str = "") -> None:
        """Write a sequence per column; a vector column takes a (row, width) array."""
        arrays = {
            name: _to_vectors(columns[name]) if kind == VECTOR else pa.array(columns[name], kind)
            for name, kind in self.columns.items()
        }
        stamp = {"cookref.table": self.name, "cookref.version": str(self.version)}
        table = pa.table(arrays, metadata=stamp | {"cookref.made_by": made_by})
        with atomic(path) as scratch:
            pq.write_table(table, scratch, use_dictionary=False, compression="none")

    def write_rows(self, path: Path, rows: Sequence[Mapping[str, Any]], made_by: str = "") -> None:
        self.write(path, {name: [row[name] for row in rows] for name in self.columns}, made_by)

    def open(self, path: Path) -> pq.ParquetFile:
        """Check a file's columns and version, and read no rows yet."""
        try:
            file = pq.ParquetFile(path)
        except (OSError, pa.ArrowException) as error:
            raise CookrefError(
                f"{path}: cannot read this {self.name} table ({error}). Run `dvc repro` to make it."
            ) from None
        version = int((file.schema_arrow.metadata or {}).get(b"cookref.version", self.version))
        if version > self.version:
            raise CookrefError(
                f"{path}: format version {version} is newer than the {self.version} that this "
                "cookref reads. Upgrade cookref."
            )
        if missing := set(self.columns) - set(file.schema_arrow.names):
            raise CookrefError(
                f"{path}: no column {', '.join(sorted(missing))}. "
                f"A {self.name} table needs {', '.join(self.columns)}."
            )
        return file

    def read(self, path: Path, columns: Sequence[str] | None = None) -> pa.Table:
        with self.open(path) as file:
            return file.read(columns=list(columns or self.columns), use_threads=False)

    def width(self, path: Path) -> int:
        with self.open(path) as file:
            return int(file.schema_arrow.field("vector").type.list_size)

    def made_by(self, path: Path) -> str:
        """The model and revision that the file's vectors came from."""
        with self.open(path) as file:
            return str((file.schema_arrow.metadata or {}).get(b"cookref.made_by", b"").decode())


VECTOR = pa.list_(pa.float16())


def vectors(column: pa.ChunkedArray) -> NDArray[Any]:
    """A column of fixed-size lists as a (row, width) array."""
    flat = column.combine_chunks().flatten().to_numpy(zero_copy_only=False, writable=True)
    return np.asarray(flat).reshape(len(column), column.type.list_size)


def _to_vectors(matrix: NDArray[Any]) -> pa.Array:
    flat = np.ascontiguousarray(matrix, dtype=np.float16).reshape(-1)
    return pa.FixedSizeListArray.from_arrays(pa.array(flat), matrix.shape[1])
