"""Each difference between gold and predicted links, in words."""

from collections import defaultdict

from cookref.evaluate.links import Place, links_of, places_of
from cookref.export.page import Note
from cookref.recipe.records import Recipe


def mistakes(gold: Recipe, predicted: Recipe) -> dict[int, list[Note]]:
    """By step."""
    right, said = (_antecedents(recipe, gold) for recipe in (gold, predicted))
    notes = defaultdict(list)
    for anaphor in sorted(right.keys() | said.keys()):
        wanted, given = right.get(anaphor), said.get(anaphor)
        if wanted != given:
            sides = (
                ", ".join(_named(own, gold) for own in sorted(side or ())) or "nothing"
                for side in (wanted, given)
            )
            text = "{}: gold {}; predicted {}".format(_named(anaphor, gold), *sides)
            notes[anaphor.step].append(Note(_kind(wanted, given), text))
    return notes


def _antecedents(recipe: Recipe, gold: Recipe) -> dict[Place, set[Place]]:
    antecedents: dict[Place, set[Place]] = {
        own: set() for own in places_of(recipe, gold).values() if own.what != "step"
    }
    for link in links_of(recipe, gold):
        antecedents[link.anaphor].add(link.antecedent)
    return antecedents


def _kind(wanted: set[Place] | None, given: set[Place] | None) -> str:
    if wanted is None or given is None:
        return "missed mention" if given is None else "extra mention"
    if given < wanted:
        return "missed link"
    return "extra link" if wanted < given else "wrong antecedent"


def _named(own: Place, recipe: Recipe) -> str:
    if own.what == "step":
        return f"step {own.step + 1}"
    return f"{recipe.steps[own.step].text[own.start : own.end] or '∅'} ({own.step + 1})"
