"""schema.org's Recipe, in the shape of JSON-LD."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import isodate
import regex

from cookref.errors import CookrefError
from cookref.reading.headings import names_part, topic_of
from cookref.reading.html_text import fragment_lines, fragment_text
from cookref.reading.language import declared
from cookref.reading.layout import step_texts
from cookref.reading.lines import Line, ends_in_stop
from cookref.reading.sections import cut_sections
from cookref.recipe.records import Ingredient, Recipe, Segment, Step
from cookref.recipe.times import parse_time
from cookref.text.limits import MAX_CHARACTERS

_Node = dict[str, Any]
_STEP_KEYS = ("itemlistelement", "steps", "text", "item", "description", "name", "@value", "@list")
# Where a site has joined a list into one string: "Peel it.Chop it., Serve."
_SEAM = regex.compile(r"(?<=\p{Ll}{2}[.!])(?:|(?<!\b(?:tsp|tbsp|oz|lb|lbs)\.), ?)(?=\p{Lu}\p{Ll})")
# A template's line end between the amount and the food.
_BROKEN_AMOUNT = regex.compile(r"^\s*+(\p{N}[\p{N}/ ]*+)[\r\n]\s*+")
_ADDRESS = re.compile(r"https?://\S+")
_NODE_COST = 20  # In characters, for a node, a line or a tag.


def read_schema_org(content: Any, name: str, place: str) -> list[Recipe]:
    """Every distinct recipe in it. With no steps anywhere, one that has at most the ingredients."""
    graph = _Graph(content, place)
    found: dict[tuple[str, ...], Recipe] = {}
    for node in graph.recipes:
        recipe = _recipe(graph, node, name)
        texts = tuple(step.text for step in recipe.steps)
        if texts not in found or not found[texts].ingredients:
            found[texts] = recipe
    spare = found.pop((), Recipe(name, ()))
    recipes = list(found.values()) or [spare]
    if len(recipes) > 1:
        return [replace(own, id=f"{name}-{number}") for number, own in enumerate(recipes, start=1)]
    return [replace(own, ingredients=own.ingredients or spare.ingredients) for own in recipes]


class _Graph:
    """A document's nodes, with references by `@id` followed and keys in one spelling."""

    def __init__(self, content: Any, place: str) -> None:
        self.recipes: list[_Node] = []
        self._by_id: dict[str, _Node] = {}
        self._place, self._budget = place, 2 * MAX_CHARACTERS
        self._index(content)

    def values(self, content: Any) -> list[Any]:
        """The strings and nodes that a property holds, in the order of their `position`."""
        if isinstance(content, list):
            values = [value for item in content for value in self.values(item)]
            nodes = (value for value in values if isinstance(value, dict))
            placed = {at: own for own in nodes if (at := _number(own.get("position"))) is not None}
            return [placed[at] for at in sorted(placed)] if len(placed) == len(values) else values
        if isinstance(content, str) and _ADDRESS.fullmatch(content):  # It names a node.
            content = {"@id": content}
        is_reference = isinstance(content, dict) and content.keys() <= {"@id", "@type", "position"}
        if is_reference and isinstance(content.get("@id"), str):
            content = self._by_id.get(content["@id"], {}) | content
        # References can repeat a node without end.
        parts = 1 + sum(map(content.count, "\n<")) if isinstance(content, str) else 1
        self._budget -= _NODE_COST * parts + (
            len(content) if isinstance(content, str | dict) else 0
        )
        if self._budget < 0:
            raise CookrefError(
                f"{self._place}: its recipes are over the limit of {2 * MAX_CHARACTERS:,} "
                "characters. Split the file."
            )
        return [content] if content and isinstance(content, str | dict) else []

    def text(self, content: Any) -> str:
        for value in self.values(content):
            return self.text(value.get("@value")) if isinstance(value, dict) else value
        return ""

    def _index(self, content: Any) -> Any:
        if isinstance(content, list):
            return [self._index(item) for item in content]
        if not isinstance(content, dict):
            return content
        node = {term(key): self._index(own) for key, own in content.items() if key != "@context"}
        if isinstance(key := node.get("@id"), str) and len(node) > len(self._by_id.get(key, ())):
            self._by_id[key] = node
        if "recipeinstructions" in node or "recipeingredient" in node or _is_a(node, "recipe"):
            self.recipes.append(node)
        return node


def term(name: str) -> str:
    """The last part of "schema:text" or "https://schema.org/text"."""
    return name[-99:].rpartition("/")[2].rpartition(":")[2].lower()


def _is_a(node: _Node, kind: str) -> bool:
    kinds = node.get("@type")
    own = kinds[:10] if isinstance(kinds, list) else [kinds]
    return any(isinstance(name, str) and term(name) == kind for name in own)


def _recipe(graph: _Graph, node: _Node, name: str) -> Recipe:
    tongues = graph.values(node.get("inlanguage"))
    codes = (own.get("alternatename") if isinstance(own, dict) else own for own in tongues)
    entries = list(_entries(graph, node.get("recipeingredient") or node.get("ingredients")))
    if len(entries) == 1 and ", " in entries[0]:  # Some sites give the list as one string.
        entries = re.split(r", (?=\d)", entries[0])
    return Recipe(
        name,
        tuple(_steps(graph, node.get("recipeinstructions") or node.get("step"))),
        declared(next(codes, None)),
        fragment_text(graph.text(node.get("name"))) or None,
        tuple(map(Ingredient, entries)),
    )


def _steps(graph: _Graph, instructions: Any) -> Iterator[Step]:
    items = list(_items(graph, instructions, {}))
    for (text, clip), (_, following) in pairwise([*items, ("", {})]):
        sections = cut_sections(fragment_lines(text))
        # A number that stands alone is the next step's.
        worded = (line for own in sections for line in own.lines if not line.text.isdecimal())
        lines = [replace(line, text=_SEAM.sub(" ", line.text)) for line in worded]
        if len(items) == 1:
            texts = step_texts([replace(line, is_paragraph=len(lines) == 1) for line in lines])
        else:
            texts = _joined(lines)
        yield from (Step(own, segment=_segment(clip, following)) for own in texts)


def _items(graph: _Graph, content: Any, clip: _Node) -> Iterator[tuple[str, _Node]]:
    """The texts of strings, steps, sections and lists, each with the clip that shows it."""
    for value in graph.values(content):
        if isinstance(value, str):
            yield value, clip
        elif not _is_a(value, "howtotip"):
            nodes = (value, *graph.values(value.get("video")))
            own_clip = next((n for n in nodes if isinstance(n, dict) and "startoffset" in n), clip)
            for key in _STEP_KEYS:
                is_heading = key == "name" and _is_a(value, "howtosection")
                items = [] if is_heading else list(_items(graph, value.get(key), own_clip))
                if any(text.strip() for text, _ in items):
                    yield from items
                    break


def _joined(lines: list[Line]) -> list[str]:
    """The paragraphs of one item are one step. What is numbered, or has no stop, stays apart."""
    steps: list[list[str]] = []
    for line in lines:
        if steps and not line.marker and ends_in_stop(steps[-1][-1]):
            steps[-1].append(line.text)
        else:
            steps.append([line.text])
    return [" ".join(step) for step in steps]


def _entries(graph: _Graph, content: Any) -> Iterator[str]:
    for value in graph.values(content):
        if isinstance(value, str):
            for line in fragment_lines(_BROKEN_AMOUNT.sub(r"\1 ", value)):
                is_label = line.marker == "heading" or line.text.endswith(":") or names_part(line)
                is_label |= topic_of(line) == "ingredients"
                if line.has_amount or not is_label:
                    yield line.text
        elif inner := value.get("itemlistelement") or value.get("item") or value.get("@value"):
            yield from _entries(graph, inner)
        else:  # A PropertyValue.
            parts = (value.get(key) for key in ("value", "unittext", "name", "text"))
            words = (str(own) for own in parts if isinstance(own, str | int | float))
            yield from _entries(graph, " ".join(words))


def _segment(clip: _Node, following: _Node) -> Segment | None:
    """A clip with no end lasts until the next one."""
    start = _seconds(clip.get("startoffset"))
    end = _seconds(clip.get("endoffset", following.get("startoffset")))
    return Segment(start, end) if start is not None and end and 0 <= start < end else None


def _seconds(offset: Any) -> float | None:
    """A number by the spec; sites also write "PT1M30S" and "1:30"."""
    if isinstance(offset, str) and len(offset) < 40:
        with suppress(ValueError, ArithmeticError):
            return (
                parse_time(offset)
                if ":" in offset
                else isodate.parse_duration(offset).total_seconds()
            )
    return _number(offset)


def _number(value: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return float(value) if math.isfinite(float(value)) else None
    return None
