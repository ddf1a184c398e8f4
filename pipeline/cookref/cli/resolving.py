"""The input and output of `cookref resolve`."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

from cookref.errors import CookrefError
from cookref.export.formats import render
from cookref.export.names import SUFFIXES, Format
from cookref.export.page import Sheet
from cookref.export.terminal import to_terminal
from cookref.reading.inputs import read_recipes
from cookref.recipe.records import Recipe
from cookref.runtime.progress import notify
from cookref.store.files import write_text
from cookref.video.manifest import PICTURE_SUFFIXES, list_footage

if TYPE_CHECKING:
    from cookref.resolve.resolution import Resolution


def read_inputs(inputs: Sequence[Path], keep_mentions: bool, language: str | None) -> list[Recipe]:
    if not inputs and sys.stdin.isatty():
        raise CookrefError("No recipe was given. Name a file, or pipe one in.")
    recipes = (
        recipe for path in inputs or [Path("-")] for recipe in read_recipes(path, keep_mentions)
    )
    return [replace(recipe, language=language or recipe.language) for recipe in recipes]


def videos_for(recipes: Sequence[Recipe], video: Path | None) -> list[Path | None]:
    if video is None:
        return [None] * len(recipes)
    if not video.exists():
        raise CookrefError(f"{video}: no such video. Check the path.")
    if video.is_file() or any(
        path.stem.isdecimal() and path.suffix in PICTURE_SUFFIXES for path in video.iterdir()
    ):
        if len({recipe.id for recipe in recipes}) > 1:
            raise CookrefError(
                f"{video} is one video, for {len(recipes)} recipes. Give a folder of videos."
            )
        return [video] * len(recipes)
    entries = list_footage(video, {recipe.id for recipe in recipes})
    found = {entry.video_id: video / entry.path for entry in entries if entry.segment is None}
    if not found:
        raise CookrefError(
            f"{video}: no video is named like a recipe, such as {recipes[0].id}.mp4."
        )
    if missing := sorted({recipe.id for recipe in recipes} - set(found)):
        notify(f"{len(missing)} recipes have no video, and get no boxes: {', '.join(missing)}")
    return [found.get(recipe.id) for recipe in recipes]


def check_output(recipes: Sequence[Recipe], format: Format, output: Path | None) -> None:
    if format == "vtt" and len(recipes) > 1 and not (output and _is_folder(output)):
        raise CookrefError("A vtt file holds one recipe. Give a folder as --output.")


def write(
    results: "Sequence[Resolution]", format: Format, output: Path | None, inputs: Sequence[Path]
) -> None:
    sheets = [Sheet(result, result.stills) for result in results]
    if output is None and format == "terminal":
        Console(soft_wrap=True).print(*map(to_terminal, results), sep="\n", end="")
    elif output is None:
        sys.stdout.write(render(sheets, format))
    else:
        files = {output: sheets}
        if _is_folder(output):
            files = {output / _file_name(sheet.recipe, format): [sheet] for sheet in sheets}
            if len({str(path).lower() for path in files}) < len(sheets):
                raise CookrefError(f"{output}: two recipes would get one file name. Rename one.")
        read = {path.resolve() for path in inputs}
        for path in files:
            if path.exists() and not read.isdisjoint([path.resolve(), *path.resolve().parents]):
                raise CookrefError(f"{path} is one of the inputs. Choose another --output.")
        for path, own in files.items():
            write_text(path, render(own, format))


def _is_folder(output: Path) -> bool:
    return output.is_dir() or not (output.suffix or output.exists())


def _file_name(recipe: Recipe, format: Format) -> str:
    """As the corpus names its files. Users' ids must not lead out of the folder."""
    name = ".".join(filter(None, [recipe.id, recipe.language, SUFFIXES[format]]))
    return re.sub(r'^\.|[\x00-\x1f/\\:*?"<>|]', "_", name)
