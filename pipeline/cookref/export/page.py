"""One self-contained HTML page for any number of recipes."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import jinja2

from cookref.export.flow_graph import flow_graph
from cookref.export.labels import few, referents
from cookref.recipe.flow import Flow
from cookref.recipe.records import Action, Mention, Recipe, Step
from cookref.video.still import Still


class Note(NamedTuple):
    """A remark under a step. The page can be filtered by its kind."""

    kind: str
    text: str


@dataclass(frozen=True, slots=True)
class Sheet:
    recipe: Recipe
    stills: Mapping[float, Still] = field(default_factory=dict)  # By time.
    notes: Mapping[int, Sequence[Note]] = field(default_factory=dict)  # By step.
    video: Path | None = None


def to_html(sheets: Sequence[Sheet], title: str | None = None, folder: Path = Path()) -> str:
    """`folder` is where the page will lie."""
    kinds = [note.kind for sheet in sheets for notes in sheet.notes.values() for note in notes]
    first = sheets[0].recipe if len(sheets) == 1 else None
    return _template().render(
        sheets=sheets,
        title=title or (first.title or first.id if first else f"{len(sheets)} recipes"),
        kinds={kind: kinds.count(kind) for kind in sorted(set(kinds))},
    )


def _runs(step: Step) -> list[tuple[str, Mention | None, Action | None, list[Mention]]]:
    """The text in runs: each with the mention or verb that it spells, and the zeros after it."""
    spans = [*((m.start, m.end) for m in step.mentions), *(a.verb for a in step.actions)]
    cuts = sorted({0, len(step.text), *(edge for span in spans for edge in span)})
    worded = [mention for mention in step.mentions if mention.kind != "zero"]
    return [
        (
            step.text[start:end],
            next((m for m in worded if m.start <= start and end <= m.end), None),
            next((a for a in step.actions if a.verb[0] <= start and end <= a.verb[1]), None),
            [m for m in step.mentions if m.kind == "zero" and m.end == end],
        )
        for start, end in pairwise(cuts)
    ]


def _targets(mention: Mention) -> list[str]:
    """The `data-id` of all that lights up with it."""
    return [
        f"m:{a.mention}" if a.mention else f"a:{a.action}" if a.action else f"s:{a.step}"
        for a in mention.antecedents
    ] + [f"i:{entry}" for entry in mention.entries]


def _boxed(step: Step) -> dict[float, list[Mention]]:
    by_time: dict[float, list[Mention]] = {}
    for mention in step.mentions:
        if mention.box:
            by_time.setdefault(mention.box.time_seconds, []).append(mention)
    return dict(sorted(by_time.items()))


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cookref.export", "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(Flow=Flow, flow_graph=flow_graph, runs=_runs, boxed=_boxed)
    environment.globals.update(targets=_targets, referents=referents, few=few)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    return environment.get_template("page.html")
