"""JSON files, plain or gzipped, checked against the shape that they should have."""

import gzip
import zlib
from pathlib import Path, PurePath
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from cookref.errors import CookrefError
from cookref.runtime.params import describe
from cookref.store.files import decode

T = TypeVar("T")


def read_json(path: Path, shape: type[T], expected: str) -> T:
    data = path.read_bytes()
    try:
        data = gzip.decompress(data) if path.suffix == ".gz" else data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CookrefError(f"{path}: cannot unpack it ({error}). Get the file again.") from None
    return check_json(decode(data, str(path)), path, shape, expected)


def check_json(text: str, path: PurePath, shape: type[T], expected: str) -> T:
    try:
        return TypeAdapter(shape).validate_json(text)
    except ValidationError as error:
        raise CookrefError(f"{path}: {describe(error)}. Give {expected}.") from None
