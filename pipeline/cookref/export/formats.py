"""Any number of recipes as one text, in any format."""

from collections.abc import Sequence
from pathlib import Path

from cookref.errors import CookrefError
from cookref.export.coco import to_coco
from cookref.export.conllu import to_conllu
from cookref.export.diagrams import to_dot, to_mermaid
from cookref.export.names import SUFFIXES, Format
from cookref.export.page import Sheet, to_html
from cookref.export.standalone import to_standalone
from cookref.export.terminal import to_terminal
from cookref.export.vtt import to_vtt
from cookref.store.predictions import to_json


def render(sheets: Sequence[Sheet], format: Format, folder: Path = Path()) -> str:
    """`folder` is where the text will lie."""
    recipes = [sheet.recipe for sheet in sheets]
    match format:
        case "terminal":
            return "\n".join(to_terminal(recipe).plain for recipe in recipes)
        case "json":
            return "".join(to_json(recipe) + "\n" for recipe in recipes)
        case "text":
            return "\n".join(map(to_standalone, recipes))
        case "vtt":
            (recipe,) = recipes
            return to_vtt(recipe)
        case "conllu":
            return "".join(to_conllu(recipe, number) for number, recipe in enumerate(recipes, 1))
        case "html":
            return to_html(sheets, folder=folder)
        case "mermaid":
            return to_mermaid(recipes)
        case "dot":
            return to_dot(recipes)
        case "coco":
            return to_coco(sheets)
    raise CookrefError(f"No format is called {format!r}. Use one of: {', '.join(SUFFIXES)}.")
