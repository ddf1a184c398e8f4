"""Varying each batch, since users write in more ways than the corpus does."""

import random
from collections.abc import Sequence
from dataclasses import replace

from cookref.link.batch import Example
from cookref.recipe.records import Mention, Recipe
from cookref.text.checkpoint import Checkpoint
from cookref.text.document import DocumentReader
from cookref.text.encoder import FrozenEncoder
from cookref.text.params import TextFeatureParams
from cookref.train.joining import joined
from cookref.train.params import TrainParams
from cookref.train.reorder import reordered, terse, without_actions

_LONGEST_EXCERPT = 3


class Variations:
    """Rewrites shares of the recipes whose steps have one verb each.

    Some get other word orders, twice as many give a terse excerpt, and some get long sentences.
    The corpus has no recipe as short as "Wash rice. Cook.", which the encoder reads differently.
    """

    def __init__(self, text: TextFeatureParams, params: TrainParams) -> None:
        self._reorder, self._join = params.reorder, params.join
        if params.reorder or params.join:
            self._reader = DocumentReader(text.encoder)
            self._encoder = FrozenEncoder(Checkpoint(text.encoder), text.frozen_layers)

    def __call__(self, examples: Sequence[Example], rng: random.Random) -> list[Example]:
        kept = [own for own in examples if own.convention != "steps"]
        changed = []
        for own in (own for own in examples if own.convention == "steps"):
            draw = rng.random()
            if draw < self._reorder:
                changed.append(replace(own, recipe=reordered(own.recipe, rng)))
            elif draw < self._reorder + self._join:
                changed.append(_of_steps(own, *joined(own.recipe, rng)))
            else:
                kept.append(own)
            if rng.random() < 2 * self._reorder:
                first = rng.randrange(len(own.recipe.steps))
                part = slice(first, first + rng.randint(1, _LONGEST_EXCERPT))
                changed.append(_of_steps(own, terse(_excerpt(own.recipe, part), rng), part))
        return kept + self._encoded_afresh(changed) if changed else kept

    def _encoded_afresh(self, examples: Sequence[Example]) -> list[Example]:
        documents = [self._reader.read(own.recipe) for own in examples]
        encoded = zip(examples, documents, self._encoder.encode(documents), strict=True)
        return [replace(own, document=d, pieces=pieces) for own, d, pieces in encoded]


def _of_steps(example: Example, recipe: Recipe, steps: slice | list[int]) -> Example:
    pictures = None if example.pictures is None else example.pictures[steps]
    return replace(example, recipe=recipe, pictures=pictures)


def _excerpt(recipe: Recipe, part: slice) -> Recipe:
    """With the links that stay inside. It has no id, and so no regions."""
    steps = without_actions(recipe).steps[part]
    ids = {mention.id for step in steps for mention in step.mentions}

    def relinked(mention: Mention) -> Mention:
        links = mention.antecedents
        moved = (a if a.step is None else replace(a, step=a.step - part.start) for a in links)
        inside = (a for a in moved if a.mention in ids or a.step in range(len(steps)))
        return replace(mention, antecedents=tuple(inside))

    own = (replace(step, mentions=tuple(map(relinked, step.mentions))) for step in steps)
    return Recipe("", tuple(own), recipe.language)
