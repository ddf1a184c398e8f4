"""Where the results of `cookref resolve` go: one stream, or a file each."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from rich.console import Console

from cookref.cli.faults import Faults
from cookref.errors import CookrefError
from cookref.export.coco import to_coco, write_frames
from cookref.export.format_names import SUFFIXES, Format
from cookref.export.formats import STREAMED, render
from cookref.export.page import Exportable
from cookref.export.terminal import to_terminal
from cookref.recipe.records import Recipe
from cookref.runtime.progress import notify, without_bars
from cookref.store.destinations import check_folder, check_writable, explained, real, writing


class ProtectedInputs:
    """The files and folders that are read, and so must not be written over."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = set(map(real, paths))

    def protect(self, path: Path) -> None:
        if os.path.isfile(path) and not self._paths.isdisjoint([real(path), *real(path).parents]):
            raise CookrefError(f"{path} is one of the inputs. Choose another --output.")

    def protect_folder(self, folder: Path) -> None:
        for path in folder.rglob("*"):
            self.protect(path)


class Folder:
    """A file for each recipe, written as it finishes."""

    def __init__(
        self, folder: Path, format: Format, inputs: ProtectedInputs, faults: Faults
    ) -> None:
        self._folder, self._format, self._inputs, self._faults = folder, format, inputs, faults
        self._taken: set[str] = set()
        check_folder(folder)

    def check(self, recipe: Recipe) -> None:
        if recipe.language:  # Otherwise the name is not known until it is resolved.
            self._inputs.protect(self._path(recipe))
            check_writable(self._path(recipe))

    def write(self, exportables: Iterable[tuple[Path, Exportable]]) -> None:
        for source, exportable in exportables:
            with self._faults.of(source):
                path = self._path(exportable.recipe)
                if path.name.casefold() in self._taken:
                    raise CookrefError(f"{path}: two recipes would get one file name. Rename one.")
                self._inputs.protect(path)
                with explained(path), writing(path) as file:
                    file.write(_document([exportable], self._format, path, self._inputs))
                self._taken.add(path.name.casefold())

    def _path(self, recipe: Recipe) -> Path:
        """As the corpus names its files. Users' ids must not lead out of the folder."""
        name = ".".join(filter(None, [recipe.id, recipe.language, SUFFIXES[self._format]]))
        return self._folder / re.sub(r'^\.|[\x00-\x1f/\\:*?"<>|]', "_", name)


class Stream:
    """Standard output, a pipe or a device; or one file, which appears when it is whole."""

    def __init__(
        self, path: Path | None, format: Format, inputs: ProtectedInputs, faults: Faults
    ) -> None:
        self._path, self._format, self._inputs, self._faults = path, format, inputs, faults
        if path:
            inputs.protect(path)
            check_writable(path)

    def check(self, recipe: Recipe) -> None:
        """Any recipe fits."""

    def write(self, exportables: Iterable[tuple[Path, Exportable]]) -> None:
        if self._path is None:
            self._write(exportables, sys.stdout)
        else:
            with explained(self._path), writing(self._path) as file:
                self._write(exportables, file)

    def _write(self, exportables: Iterable[tuple[Path, Exportable]], file: TextIO) -> None:
        held, count = [], 0
        for count, (_, exportable) in enumerate(exportables, start=1):
            if self._format in STREAMED:
                with without_bars(file):
                    self._append(exportable.recipe, count, file)
                    file.flush()
            else:
                held.append(exportable)
        if not count:  # An earlier file is worth more than an empty one.
            raise self._faults.exit()
        if held:
            file.write(_document(held, self._format, self._path, self._inputs))

    def _append(self, recipe: Recipe, number: int, file: TextIO) -> None:
        console = Console(file=file, soft_wrap=True)
        if self._format == "terminal" and self._path is None and console.is_terminal:
            console.line(number > 1)
            console.print(to_terminal(recipe), end="")
        else:
            file.write(STREAMED[self._format](recipe, number))


def _document(
    exportables: Sequence[Exportable], format: Format, path: Path | None, inputs: ProtectedInputs
) -> str:
    """The text for a file. Whatever else it names is written beside it first."""
    if format != "coco":
        return render(exportables, format, path.parent if path else Path())
    if not any(exportable.video for exportable in exportables):
        notify("A COCO file holds boxes, and this one has none. Give --video.")
    elif path is None or (os.path.exists(path) and not os.path.isfile(path)):
        notify("The frames were not written. Give a file or a folder as --output to get them.")
    else:
        frames = f"{path.stem}.frames"
        inputs.protect_folder(path.parent / frames)
        write_frames(
            ((exportable.recipe, exportable.video) for exportable in exportables),
            path.parent,
            frames,
        )
        return to_coco(exportables, frames)
    return to_coco(exportables)


def output_for(
    path: Path | None, format: Format, recipes: int, inputs: ProtectedInputs, faults: Faults
) -> Folder | Stream:
    """An output that is known to be writable."""
    if path is None or str(path) == "-":
        path = None
    elif os.path.isdir(path) or not (path.suffix or real(path).suffix or os.path.exists(path)):
        return Folder(path, format, inputs, faults)
    if format == "vtt" and recipes > 1:
        raise CookrefError("A vtt file holds one recipe. Give a folder as --output.")
    return Stream(path, format, inputs, faults)
