"""schema.org Recipe JSON-LD, alone or inside the page that a recipe site serves."""

import html
import re
from collections.abc import Iterator
from typing import Any

from cookref.reading.plain import read_plain
from cookref.recipe.records import Recipe, Step

_SCRIPT = re.compile(
    r"<script[^<>]*application/ld\+json[^<>]*>(.*?)(?:</script>|\Z)", re.DOTALL | re.IGNORECASE
)
_BLOCK_TAG = re.compile(r"</?(?:p|br|li|ol|ul|div)\b[^<>]*>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span)\b[^<>]*>", re.IGNORECASE)


def embedded_json(page: str) -> list[str]:
    return _SCRIPT.findall(page)


def read_schema_org(content: Any, name: str) -> list[Recipe]:
    nodes = list(_recipe_nodes(content))
    recipes = []
    for number, node in enumerate(nodes, start=1):
        instructions = node["recipeInstructions"]
        if isinstance(instructions, str):
            steps = read_plain(_unmarked(instructions), name).steps
        else:
            texts = (" ".join(_unmarked(text).split()) for text in _texts(instructions))
            steps = tuple(Step(text) for text in texts if text)
        title = node.get("name")
        language = re.match(r"[a-z]{2,3}\b", str(node.get("inLanguage")).replace("_", "-").lower())
        recipes.append(
            Recipe(
                name if len(nodes) == 1 else f"{name}-{number}",
                steps,
                language[0] if language else None,
                _unmarked(title) if isinstance(title, str) else None,
            )
        )
    return recipes


def _recipe_nodes(content: Any) -> Iterator[dict[str, Any]]:
    if isinstance(content, dict) and "recipeInstructions" in content:
        yield content
    elif isinstance(content, dict | list):
        for child in content.values() if isinstance(content, dict) else content:
            yield from _recipe_nodes(child)


def _texts(node: Any) -> Iterator[str]:
    """Of HowToStep, HowToSection and ItemList nodes, or of plain strings."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for child in node:
            yield from _texts(child)
    elif isinstance(node, dict):
        keys = ("itemListElement", "text", "item", "name")
        yield from _texts(next((node[key] for key in keys if node.get(key)), None))


def _unmarked(text: str) -> str:
    """Sites put HTML into these strings. Half a surrogate pair, which JSON allows, is no text."""
    text = html.unescape(_INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", text)))
    return text.encode(errors="replace").decode()
