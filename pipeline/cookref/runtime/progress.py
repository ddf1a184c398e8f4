"""Progress bars and notices, on standard error so that results can be piped."""

import re
import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Show a bar once the work has taken a second; in a log file, redraw it rarely."""
    interval = 0.2 if sys.stderr.isatty() else 15
    return tqdm(
        items, description, total, disable=total == 1, delay=1, mininterval=interval, maxinterval=60
    )


def notify(message: str) -> None:
    tqdm.write("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def printable(text: str) -> str:
    """Replace control characters one for one, so that users' text cannot drive a terminal."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda c: " " if c[0].isspace() else "\ufffd", text
    )
