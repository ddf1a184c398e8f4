"""Recipes as JSON, one a line: the format of predictions."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from cookref.errors import CookrefError
from cookref.recipe.records import Recipe
from cookref.runtime.params import describe
from cookref.store.files import read_text, write_text

_RECIPE = TypeAdapter(Recipe)


def to_json(recipe: Recipe) -> str:
    return _RECIPE.dump_json(recipe, exclude_none=True).decode()


def from_json(line: str) -> Recipe:
    return _RECIPE.validate_json(line)


def write_jsonl(recipes: Iterable[Recipe], path: Path) -> None:
    write_text(path, "".join(to_json(recipe) + "\n" for recipe in recipes))


def read_jsonl(path: Path) -> list[Recipe]:
    recipes = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if line.strip():
            try:
                recipes.append(from_json(line))
            except ValidationError as error:
                raise CookrefError(
                    f"{path}:{number}: {describe(error)}. Write one recipe a line, "
                    "as `cookref resolve --format json` does."
                ) from None
    return recipes
