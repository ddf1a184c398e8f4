"""Plain text and Markdown, with or without front matter."""

import re
from dataclasses import replace
from typing import Any

from cookref.reading.headings import topic_of
from cookref.reading.language import declared
from cookref.reading.layout import lay_out
from cookref.reading.lines import UNRANKED, Line, as_written, tidy
from cookref.reading.markdown import markdown_lines
from cookref.recipe.records import Recipe

# It begins with a key; without one, these are steps between two rules.
_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+) *\n(?P<table>(?:#.*\n|\n)*+[^\W\d](?:[^\W\d]|[ -])*+[:=][\s\S]*?)"
    r"^(?:\1|\.\.\.) *$",
    re.MULTILINE,
)
_LONGEST_TABLE = 20_000


def read_plain(text: str, name: str, place: str) -> Recipe:
    table: dict[str, Any] = {}
    if front := _FRONT_MATTER.match(text):
        table = _table(front["table"], is_toml=front[1] == "+++")
        text = "\n" * front[0].count("\n") + text[front.end() :]  # Lines keep their numbers.
    recipe = lay_out(markdown_lines(text, place), name)
    listed = lay_out(_listed(table), name)
    title = table.get("title")
    return replace(
        recipe,
        steps=listed.steps or recipe.steps,
        ingredients=recipe.ingredients or listed.ingredients,
        title=tidy(title) if isinstance(title, str) else recipe.title,
        language=declared(table.get("lang") or table.get("language")),
    )


def _table(text: str, is_toml: bool) -> dict[str, Any]:
    """Front matter that does not parse costs only the title."""
    import tomllib

    import yaml

    text = text[:_LONGEST_TABLE].expandtabs()
    try:
        table = tomllib.loads(text) if is_toml else yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}
    return table if isinstance(table, dict) else {}


def _listed(table: dict[str, Any]) -> list[Line]:
    """Some site generators keep the ingredients and the steps in the front matter."""
    lines: dict[str, list[Line]] = {}
    for key, items in table.items():
        heading = Line(key or "-", marker="heading", level=UNRANKED)
        if isinstance(items, list) and (topic := topic_of(heading)) in ("ingredients", "steps"):
            own = (Line(item, marker="bullet") for item in items if isinstance(item, str))
            lines[topic] = [heading, *own]
    return as_written(lines.get("ingredients", []) + lines.get("steps", []))
