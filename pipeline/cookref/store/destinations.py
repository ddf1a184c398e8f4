"""Writing to a path that a user names, which may be a link, a pipe or a device."""

import errno
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from cookref.errors import CookrefError
from cookref.store.files import atomic


def check_writable(path: Path) -> None:
    """Raise what `writing` would, as far as that shows beforehand, and leave no trace."""
    with explained(path):
        status = _status(path)
        if status and stat.S_ISDIR(status.st_mode):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if status and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        if not status or (stat.S_ISREG(status.st_mode) and not _own_stream(status)):
            _try_a_file_in(real(path).parent)


def check_folder(folder: Path) -> None:
    """The same for new files in a folder, which need not exist yet."""
    with explained(folder):
        _try_a_file_in(real(folder))


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    """A file is replaced once the block ends well, behind any links. All else is streamed to."""
    check_writable(path)
    status = _status(path)
    if status and (stream := _own_stream(status)):
        yield stream
    elif status and not stat.S_ISREG(status.st_mode):
        with path.open("w", encoding="utf-8", newline="") as file:
            yield file
    else:
        with atomic(real(path)) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            if status:
                with suppress(OSError):  # Some file systems have no modes.
                    shutil.copymode(path, scratch)
            yield file


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Give a fault in writing the user's own path, and not a scratch file's."""
    try:
        yield
    except OSError as error:
        raise CookrefError(
            f"{path}: cannot write here ({error.strerror or error}). "
            "Check the path, its permissions and the free space, or write elsewhere."
        ) from None


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, it bears a loop of links."""
    return Path(os.path.realpath(path))


def _try_a_file_in(folder: Path) -> None:
    nearest = next(filter(_status, (folder, *folder.parents)))
    tempfile.TemporaryFile(dir=nearest).close()


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _own_stream(status: os.stat_result) -> TextIO | None:
    """Replacing the file that the shell appends our output to would lose what it held."""
    for stream in sys.stdout, sys.stderr:
        with suppress(OSError):
            if os.path.samestat(status, os.fstat(stream.fileno())):
                return stream
    return None
