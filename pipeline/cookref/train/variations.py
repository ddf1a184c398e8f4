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
from cookref.train.reorder import reordered, terse

_LONGEST_EXCERPT = 3


class Variations:
    """Puts a share of the recipes in other word orders, and adds terse excerpts of twice as many.

    The corpus has no recipe as short as "Wash rice. Cook.", which the encoder reads differently.
    """

    def __init__(self, text: TextFeatureParams, share: float) -> None:
        self._share = share
        if share:
            self._reader = DocumentReader(text.encoder)
            self._encoder = FrozenEncoder(Checkpoint(text.encoder), text.frozen_layers)

    def __call__(self, examples: Sequence[Example], rng: random.Random) -> list[Example]:
        kept, changed = [], []
        for own in examples:
            if rng.random() < self._share:
                changed.append(replace(own, recipe=reordered(own.recipe, rng)))
            else:
                kept.append(own)
            if rng.random() < 2 * self._share:
                first = rng.randrange(len(own.recipe.steps))
                part = slice(first, first + rng.randint(1, _LONGEST_EXCERPT))
                pictures = None if own.pictures is None else own.pictures[part]
                recipe = terse(_excerpt(own.recipe, part), rng)
                changed.append(replace(own, recipe=recipe, pictures=pictures))
        return kept + self._encoded_afresh(changed) if changed else kept

    def _encoded_afresh(self, examples: Sequence[Example]) -> list[Example]:
        documents = [self._reader.read(own.recipe) for own in examples]
        encoded = zip(examples, documents, self._encoder.encode(documents), strict=True)
        return [replace(own, document=d, pieces=pieces) for own, d, pieces in encoded]


def _excerpt(recipe: Recipe, part: slice) -> Recipe:
    """With the links that stay inside. It has no id, and so no regions."""
    steps = recipe.steps[part]
    ids = {mention.id for step in steps for mention in step.mentions}

    def relinked(mention: Mention) -> Mention:
        links = mention.antecedents
        moved = (a if a.step is None else replace(a, step=a.step - part.start) for a in links)
        inside = (a for a in moved if a.mention in ids or a.step in range(len(steps)))
        return replace(mention, antecedents=tuple(inside))

    own = (replace(step, mentions=tuple(map(relinked, step.mentions))) for step in steps)
    return Recipe("", tuple(own), recipe.language)
