"""Joining one-verb steps into the long sentences that people write."""

import random
import re
from dataclasses import replace

from cookref.recipe.flow import Flow
from cookref.recipe.records import Mention, Recipe, Step
from cookref.text.lexicon import entry

_JOINED, _DROPPED, _CHAINED = 0.55, 0.5, 0.5


def joined(recipe: Recipe, rng: random.Random) -> tuple[Recipe, list[int]]:
    """The same actions and links in fewer steps, and the old step that each new one starts with."""
    flow, joiners = Flow(recipe), entry("joiners", recipe.language)
    steps: list[Step] = []
    firsts, new_step = [], []
    for number, step in enumerate(recipe.steps):
        if steps and joiners and step.actions and steps[-1].actions and rng.random() < _JOINED:
            if rng.random() < _DROPPED:
                step = _without_repeated_object(step, steps[-1].actions[-1].id, flow)
            steps[-1] = _followed(steps[-1], step, _joiner(steps[-1], recipe.language, rng))
        else:
            steps.append(step)
            firsts.append(number)
        new_step.append(len(steps) - 1)

    def moved(mention: Mention) -> Mention:
        links = (
            a if a.step is None else replace(a, step=new_step[a.step]) for a in mention.antecedents
        )
        return replace(mention, antecedents=tuple(links))

    own = (replace(step, mentions=tuple(map(moved, step.mentions))) for step in steps)
    return Recipe("", tuple(own), recipe.language), firsts


def _joiner(step: Step, language: str | None, rng: random.Random) -> str:
    """The step's text, ready to be gone on from. Turkish may turn its last verb into a converb."""
    text = step.text.rstrip(" .")
    ending, converb = entry("converb", language) or ("", "")
    is_verb_last = step.actions[-1].verb[1] == len(text)
    if converb and is_verb_last and re.search(ending, text) and rng.random() < _CHAINED:
        return re.sub(ending, converb, text) + " "
    return text + rng.choice(entry("joiners", language))


def _without_repeated_object(step: Step, previous: str, flow: Flow) -> Step:
    """If the step's first mention is what the previous action handled, leave it unspoken."""
    if not step.mentions or any(mention.kind == "zero" for mention in step.mentions):
        return step
    first, *rest = step.mentions
    (action,) = step.actions
    is_object = step.text[: first.start].strip() in ("", step.text[slice(*action.verb)])
    is_repeated = previous in map(flow.source_action, first.antecedents)
    starts = [action.verb[0], *(mention.start for mention in rest)]
    if not (is_object and is_repeated) or any(first.start <= at < first.end for at in starts):
        return step
    shorter = _shifted(replace(step, mentions=tuple(rest)), first.start - first.end, first.end)
    zero = replace(
        first,
        kind="zero",
        is_food=None,
        start=shorter.actions[0].verb[0],
        end=shorter.actions[0].verb[1],
    )
    text = step.text[: first.start] + step.text[first.end :]
    return Step(text, (zero, *shorter.mentions), actions=shorter.actions)


def _followed(before: Step, after: Step, opening: str) -> Step:
    later = _shifted(after, len(opening), 0)
    mentions = tuple(replace(m, end=min(m.end, len(opening))) for m in before.mentions)
    return Step(
        opening + after.text, mentions + later.mentions, actions=before.actions + later.actions
    )


def _shifted(step: Step, by: int, start: int) -> Step:
    """The labels from `start` on moved `by` characters. The text is only as long as they need."""

    def moved(first: int, end: int) -> tuple[int, int]:
        return (first + by, end + by) if first >= start else (first, end)

    mentions = (
        replace(m, start=(span := moved(m.start, m.end))[0], end=span[1]) for m in step.mentions
    )
    actions = (replace(action, verb=moved(*action.verb)) for action in step.actions)
    return Step(" " * max(by, 0) + step.text, tuple(mentions), actions=tuple(actions))
