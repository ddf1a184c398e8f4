"""Progress bars and notices, on standard error so that results can be piped."""

import re
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import AbstractContextManager, nullcontext
from typing import TextIO, TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Show a bar once the work has taken a second; in a log file, redraw it rarely."""
    total = len(items) if total is None and isinstance(items, Sized) else total
    rest, start = iter(items), time.monotonic()
    # With tqdm's own `delay`, a notice draws the bar early, and nothing ends its line.
    for done, item in enumerate(rest, start=1):
        yield item
        if time.monotonic() - start > 1 and done != total:
            interval = 0.2 if sys.stderr.isatty() else 15
            yield from tqdm(
                rest, description, total, leave=None, initial=done, mininterval=interval, miniters=1
            )


def notify(message: str) -> None:
    tqdm.write("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def without_bars(stream: TextIO) -> AbstractContextManager[object]:
    """While it lasts, a terminal can be written to without tearing a bar."""
    return tqdm.external_write_mode(sys.stderr) if stream.isatty() else nullcontext()


def printable(text: str) -> str:
    """Replace control characters one for one, so that users' text cannot drive a terminal."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda c: " " if c[0].isspace() else "\ufffd", text
    )
