"""The Python values that stand for recipes, their videos and captions in a call of `resolve`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from os import PathLike
from pathlib import Path

from cookref.errors import CookrefError
from cookref.reading.recipe_files import read_recipes, read_string
from cookref.recipe.records import Recipe, Step
from cookref.text.limits import check_limits

Steps = str | PathLike[str] | Sequence[str | Step] | Recipe
File = str | PathLike[str]

_NAME = "recipe"
# These can be iterated, but not as steps or recipes in their order.
_NO_LISTS = (str, bytes, bytearray, memoryview, Mapping, Set)


def as_list(values: Iterable[Steps]) -> list[Steps]:
    if not _is_list(values):
        raise CookrefError(
            f"resolve_batch takes a list of recipes, not {type(values).__name__}. Use resolve for "
            "one, or cookref.read(path) for those of a file or folder."
        )
    return list(values)


def as_paths(
    values: Iterable[File | None] | None, count: int, name: str, one: str
) -> list[Path | None]:
    """The argument called `name`, which has `one` thing or None for each of `count` recipes."""
    if values is None:
        return [None] * count
    if not _is_list(values):
        raise CookrefError(
            f"{name} is of type {type(values).__name__}. Pass a list, with a path or None for "
            "each recipe."
        )
    files = list(values)
    for file in files:
        if not isinstance(file, str | PathLike | None):
            raise CookrefError(
                f"A {one} cannot be of type {type(file).__name__}. Pass its path, or None."
            )
    if len(files) != count:
        raise CookrefError(f"{count} recipes have {len(files)} {name}. Give each a {one} or None.")
    return [None if file is None else Path(os.fsdecode(file)) for file in files]


def as_recipe(value: Steps) -> Recipe:
    if isinstance(value, PathLike):
        return _from_file(Path(os.fsdecode(value)))
    if isinstance(value, str):
        _refuse_file_name(value)
        return read_string(value, _NAME)
    recipe = value if isinstance(value, Recipe) else Recipe(_NAME, tuple(_steps(value)))
    check_limits(recipe, recipe.id)
    return recipe


def _is_list(value: object) -> bool:
    """Also a tuple, a generator or a column, but no table: that would give its columns' names."""
    is_flat = getattr(value, "ndim", 1) == 1
    return isinstance(value, Iterable) and is_flat and not isinstance(value, _NO_LISTS)


def _from_file(path: Path) -> Recipe:
    recipes = read_recipes(path)
    if len(recipes) != 1:
        raise CookrefError(
            f"{path} holds {len(recipes)} recipes. Pass cookref.read(path) to resolve_batch."
        )
    return recipes[0]


def _refuse_file_name(text: str) -> None:
    """A string is never opened: it may come from someone who must not read the caller's files."""
    name = text.strip()
    if "\n" not in name and os.path.isfile(name):
        raise CookrefError(
            f"{name!r} names a file, but a string is taken for the recipe's own text. "
            f"Pass Path({name!r}) to read the file, or [{name!r}] if it is a step."
        )


def _steps(value: Iterable[object]) -> Iterator[Step]:
    if not _is_list(value):
        raise CookrefError(
            f"A recipe cannot be of type {type(value).__name__}. Pass its text as a str, a list "
            "of steps, a Path or a Recipe."
        )
    for number, step in enumerate(value, start=1):
        if not isinstance(step, str | Step):
            is_recipe = _is_list(step) or isinstance(step, Recipe | PathLike)
            raise CookrefError(
                f"Step {number} is of type {type(step).__name__}. Pass each step as a str or a Step"
                + (", or several recipes to resolve_batch." if is_recipe else ".")
            )
        yield Step(step) if isinstance(step, str) else step
