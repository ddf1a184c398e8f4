"""The steps as the page shows them: cut at mentions and verbs, with runs of talk set apart."""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

from cookref.export.standalone import StandaloneWriter
from cookref.recipe.records import Action, Mention, Recipe, Step


class Run(NamedTuple):
    """Words with the mention or the verb that they spell, and the zero anaphors after them."""

    text: str
    mention: Mention | None
    action: Action | None
    zeros: list[Mention]


class ShownStep(NamedTuple):
    number: int
    step: Step
    runs: list[Run]
    alone: list[tuple[str, bool]]  # As it stands alone: words, and whether they were filled in.


class StepGroup(NamedTuple):
    is_talk: bool
    lines: list[ShownStep]


def step_groups(recipe: Recipe) -> list[StepGroup]:
    writer = StandaloneWriter(recipe)
    lines = (
        ShownStep(number, step, _runs(step), _pieces(writer.rewritten(step), step.text))
        for number, step in enumerate(recipe.steps)
    )
    groups = groupby(lines, lambda line: bool(line.step.is_talk))
    return [StepGroup(is_talk, list(own)) for is_talk, own in groups]


def _runs(step: Step) -> list[Run]:
    spans = [*((m.start, m.end) for m in step.mentions), *(a.verb for a in step.actions)]
    cuts = sorted({0, len(step.text), *(edge for span in spans for edge in span)})
    worded = [mention for mention in step.mentions if mention.kind != "zero"]
    worded.sort(key=lambda mention: mention.end - mention.start)
    return [
        Run(
            step.text[start:end],
            next((m for m in worded if m.start <= start and end <= m.end), None),
            next((a for a in step.actions if a.verb[0] <= start and end <= a.verb[1]), None),
            [m for m in step.mentions if m.kind == "zero" and m.end == end],
        )
        for start, end in pairwise(cuts)
    ]


def _pieces(rewritten: str, written: str) -> list[tuple[str, bool]]:
    """The author's own brackets are not ours."""
    pieces = re.split(r"(\[[^][]*\])", rewritten)
    return [(own, own.startswith("[") and own not in written) for own in pieces if own]
