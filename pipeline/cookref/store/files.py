"""Reading users' text, and writing files so that a crash leaves the old one whole."""

import io
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cookref.errors import CookrefError


def decode(data: bytes, name: str) -> str:
    """UTF-8, with any line ends and byte-order mark. Other encodings are refused, never guessed."""
    try:
        # A zero byte is valid UTF-8, but in text it means UTF-16 with no byte-order mark.
        return io.TextIOWrapper(io.BytesIO(data.replace(b"\0", b"\xff")), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CookrefError(
            f"{name}:{line}: the text is not UTF-8; it may be UTF-16 or a Windows code page. "
            "Save it again as UTF-8."
        ) from None


def read_text(path: Path) -> str:
    return decode(path.read_bytes(), str(path))


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(text.encode())


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False) + "\n")


def cache_folder() -> Path:
    """Where downloads stay, for all projects."""
    import platformdirs

    return Path(os.environ.get("COOKREF_CACHE") or platformdirs.user_cache_dir("cookref"))


def work_folder() -> Path:
    """Where a project's shards and checkpoints stay. DVC_ROOT leads experiments' copies to it."""
    return Path(os.environ.get("COOKREF_CACHE") or Path(os.environ.get("DVC_ROOT", ""), ".cache"))
