"""In a batch, a bad input costs only itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from cookref.errors import CookrefError
from cookref.runtime.progress import notify


class Faults:
    """Names each fault at once, and the inputs that had one at the end."""

    def __init__(self) -> None:
        self.sources: list[Path] = []

    @contextmanager
    def of(self, source: Path) -> Iterator[None]:
        """Report the block's fault, and go on after the block."""
        try:
            yield
        except CookrefError as error:
            self.report(source, str(error))
        except OSError as error:
            cause = (
                f"cannot read it ({error.strerror or error}). Check the path and its permissions."
            )
            self.report(source, f"{error.filename or source}: {cause}")

    def report(self, source: Path, message: str) -> None:
        self.sources.append(source)
        is_named = message.startswith(str(source)) or str(source) == "-"
        notify(f"Error: {message}" if is_named else f"Error: {source}: {message}")

    def exit(self, done: int = 0) -> typer.Exit:
        """After a long batch, the faults have scrolled out of sight."""
        if done:
            names = list(dict.fromkeys(map(str, self.sources)))
            more = f" and {len(names) - 10} more" * (len(names) > 10)
            notify(f"Done, but for {', '.join(names[:10])}{more}. See the errors above.")
        return typer.Exit(1)
