"""RecipeRef: JSON lines with links between the phrases that name food."""

import json
from collections.abc import Iterator
from itertools import accumulate
from pathlib import PurePosixPath
from typing import Any

from cookref.corpus.phrases import kind_of
from cookref.corpus.tokens import Tokens
from cookref.errors import CookrefError
from cookref.recipe.records import Antecedent, Mention, Recipe, Relation

_RELATIONS: dict[str, Relation] = {
    "Coreference": "coreference",
    "Transformed": "near_identity",
    "Ingredient_without-state-change_associated": "bridging",
    "Ingredient_with-state-change_associated": "bridging",
}


def read_reciperef(text: str, path: PurePosixPath) -> Iterator[Recipe]:
    for number, line in enumerate(text.strip().split("\n"), start=1):
        try:
            yield _recipe(json.loads(line))
        except (ValueError, KeyError, IndexError, TypeError):
            raise CookrefError(
                f"{path}:{number}: this is no RecipeRef recipe. Give the corpus unchanged."
            ) from None


def _recipe(content: dict[str, Any]) -> Recipe:
    sentences = content["sentences"]
    stops = (end - 1 for end in accumulate(map(len, sentences)))
    tokens = Tokens([form for sentence in sentences for form in sentence], stops)
    links: dict[tuple[int, int], dict[Antecedent, None]] = {}
    for name, relation in _RELATIONS.items():
        for sides in filter(all, content[name]):
            # A phrase in several pieces is known by its last one.
            anaphor, antecedent = ((max(side)[0], max(side)[1]) for side in sides)
            links.setdefault(antecedent, {})
            links.setdefault(anaphor, {})[Antecedent(_id(antecedent), None, relation)] = None
    mentions = []
    for run, own in links.items():
        step, (start, end) = tokens.step_of(run[0]), tokens.span(*run)
        kind = kind_of(tokens.texts[step][start:end], "en")
        is_food = True if kind == "nominal" else None
        mentions.append((step, Mention(_id(run), kind, start, end, tuple(own), is_food)))
    return tokens.recipe(f"reciperef-{content['doc_key']}", "en", mentions)


def _id(run: tuple[int, int]) -> str:
    return "m{}-{}".format(*run)
