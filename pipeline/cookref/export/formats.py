"""Any number of recipes as one text, in any format."""

from collections.abc import Callable, Sequence
from pathlib import Path

from cookref.errors import CookrefError
from cookref.export.coco import to_coco
from cookref.export.conllu import to_conllu
from cookref.export.diagrams import to_dot, to_mermaid
from cookref.export.format_names import SUFFIXES, Format
from cookref.export.page import Exportable, to_html
from cookref.export.standalone import to_standalone
from cookref.export.terminal import to_terminal
from cookref.export.vtt import to_vtt
from cookref.recipe.records import Recipe
from cookref.store.predictions import to_json

# The formats that can be written recipe by recipe, each given with its number from 1.
STREAMED: dict[Format, Callable[[Recipe, int], str]] = {
    "terminal": lambda recipe, number: "\n" * (number > 1) + to_terminal(recipe).plain,
    "json": lambda recipe, _: to_json(recipe) + "\n",
    "text": lambda recipe, number: "\n" * (number > 1) + to_standalone(recipe),
    "conllu": to_conllu,
}


def render(exportables: Sequence[Exportable], format: Format, folder: Path = Path()) -> str:
    """`folder` is where the text will lie."""
    recipes = [exportable.recipe for exportable in exportables]
    if write := STREAMED.get(format):
        return "".join(write(recipe, number) for number, recipe in enumerate(recipes, 1))
    match format:
        case "vtt":
            (recipe,) = recipes
            return to_vtt(recipe)
        case "html":
            return to_html(exportables, folder=folder)
        case "mermaid":
            return to_mermaid(recipes)
        case "dot":
            return to_dot(recipes)
        case "coco":
            return to_coco(exportables)
    raise CookrefError(f"No format is called {format!r}. Use one of: {', '.join(SUFFIXES)}.")
