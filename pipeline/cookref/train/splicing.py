"""Setting a part of one recipe after a part of another.

In whole recipes nearly everything that is made is used, so "the cake" is whatever was made last.
In a splice it is new, and only the words' meaning tells the two cases apart.
"""

import random
from collections.abc import Iterator

from cookref.recipe.flow import Flow
from cookref.recipe.records import Recipe, Step
from cookref.text.lemmas import stem
from cookref.train.excerpts import moved_steps

_LONGEST_PART = 2


def spliced(
    first: Recipe, second: Recipe, rng: random.Random
) -> tuple[Recipe, slice, slice] | None:
    """The splice and the steps that it has of each; none if the parts name the same food."""
    before = slice(rng.randint(1, _LONGEST_PART))
    start = rng.choice(list(_fresh_starts(second)))
    after = slice(start, start + rng.randint(1, _LONGEST_PART))
    if _food_stems(first.steps[before]) & _food_stems(second.steps[after]):
        return None
    steps = list(moved_steps(first, before, 0, "x"))
    steps += moved_steps(second, after, len(steps), "y")
    return Recipe("", tuple(steps), first.language), before, after


def _fresh_starts(recipe: Recipe) -> Iterator[int]:
    """The steps from which on all that comes from earlier is named, and so cannot be mistaken."""
    flow = Flow(recipe)
    for start in range(len(recipe.steps)):
        steps = recipe.steps[start : start + _LONGEST_PART]
        links = [(m, link) for step in steps for m in step.mentions for link in m.antecedents]
        outward = [(m, link) for m, link in links if flow.source_step(link) < start]
        named = {(m.action, flow.source_action(link)) for m, link in outward}
        if all(m.kind == "nominal" for m, _ in outward) and all(
            flow.step_of_action[source] >= start or (action.id, source) in named
            for step in steps
            for action in step.actions
            for source in action.inputs
        ):
            yield start


def _food_stems(steps: tuple[Step, ...]) -> set[str]:
    foods = (step.phrase(m) for step in steps for m in step.mentions if m.is_food)
    return {stem(phrase.split()[-1]) for phrase in foods}
