"""Telling food from tools, places and times, which the corpus does not do."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from cookref.recipe.records import Recipe
from cookref.text.lexicon import is_in


def label_food(recipes: Sequence[Recipe]) -> tuple[Recipe, ...]:
    """Label English noun phrases by rule. Their translations share their ids, and so the label."""
    labels = {
        (recipe.id, mention.id): _is_food(recipe.steps[step].phrase(mention))
        for recipe in recipes
        if recipe.language == "en"
        for step, mention in recipe.mentions()
        if mention.kind == "nominal"
    }
    return tuple(
        recipe.with_mentions(
            replace(m, is_food=labels.get((recipe.id, m.id))) for _, m in recipe.mentions()
        )
        for recipe in recipes
    )


def _is_food(phrase: str) -> bool:
    head = list(takewhile(lambda word: not is_in("prepositions", word, "en"), phrase.split()))
    return bool(head) and not head[-1].isdigit() and not is_in("not_food", head[-1], "en")
