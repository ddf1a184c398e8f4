"""Content hashes."""

import hashlib
from os import PathLike
from pathlib import Path


def digest(value: object) -> str:
    """Of a value whose `repr` is the same in every run: no sets, and no bare objects."""
    return bytes_digest(repr(value).encode())


def bytes_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_digest(path: str | PathLike[str]) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def tree_digest(path: Path) -> str:
    """Of a file, or of the names and contents of the files in a folder."""
    if not path.is_dir():
        return file_digest(path)
    files = sorted(file for file in path.rglob("*") if file.is_file())
    return digest([(file.relative_to(path).as_posix(), file_digest(file)) for file in files])
