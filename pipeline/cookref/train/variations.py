"""Varying each batch, since users write in more ways than the corpus does."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import torch

from cookref.corpus.conventions import SPOKEN
from cookref.link.batch import Example
from cookref.recipe.records import Recipe
from cookref.text.checkpoint import Checkpoint
from cookref.text.document import DocumentReader, batches
from cookref.text.encoder import FrozenEncoder
from cookref.text.params import TextFeatureParams
from cookref.train.excerpts import excerpt
from cookref.train.joining import joined
from cookref.train.params import TrainParams
from cookref.train.reorder import bare, reordered, terse, without_actions
from cookref.train.splicing import spliced
from cookref.train.task_corpora import WHOLE

Encode = Callable[[Sequence[Example]], list[Example]]
_LONGEST_EXCERPT = 3
_PUNCTUATION = re.compile(r'[.,;:!?](?!\w)|[()"\u2026\u2013\u2014]')


class Variations:
    """Rewrites shares of the recipes whose steps have one verb each, and splices the others.

    Some get other word orders, and some get long sentences. Recipes of both kinds also give short
    excerpts, since the encoder reads a text as short as "Wash rice. Cook." differently.
    Some transcripts lose their commas, as automatic captions have none.
    """

    def __init__(self, text: TextFeatureParams, params: TrainParams) -> None:
        self._reorder, self._join, self._splice = params.reorder, params.join, params.splice
        self._text = text

    @cached_property
    def _frozen(self) -> tuple[DocumentReader, FrozenEncoder]:
        name, layers = self._text.encoder, self._text.frozen_layers
        return DocumentReader(name), FrozenEncoder(Checkpoint(name), layers)

    def __call__(self, examples: Sequence[Example], rng: random.Random) -> list[Example]:
        kept = [own for own in examples if own.convention not in ("steps", *SPOKEN)]
        changed = list(self._splices([own for own in kept if own.convention in WHOLE], rng))
        for own in examples:
            changed += (_of_steps(own, *short) for short in self._excerpts(own, rng))
        for own in (own for own in examples if own.convention in SPOKEN):
            if rng.random() < 2 * self._reorder:
                changed.append(replace(own, recipe=unpunctuated(own.recipe)))
            else:
                kept.append(own)
        for own in (own for own in examples if own.convention == "steps"):
            draw = rng.random()
            if draw < self._reorder:
                changed.append(replace(own, recipe=reordered(own.recipe, rng)))
            elif draw < self._reorder + self._join:
                changed.append(_of_steps(own, *joined(own.recipe, rng)))
            else:
                kept.append(own)
        return kept + self.encoded_afresh(changed) if changed else kept

    def _excerpts(self, example: Example, rng: random.Random) -> Iterator[tuple[Recipe, slice]]:
        recipe, is_drawn = example.recipe, rng.random() < 2 * self._reorder
        if example.convention in WHOLE and is_drawn:
            part = slice(rng.randint(2, _LONGEST_EXCERPT))
            yield excerpt(recipe, part), part
        if example.convention != "steps":
            return
        if is_drawn:
            first = rng.randrange(len(recipe.steps))
            part = slice(first, first + rng.randint(1, _LONGEST_EXCERPT))
            yield terse(excerpt(without_actions(recipe), part), rng), part
        unspoken = [step for step, own in recipe.mentions() if own.kind == "zero" and step]
        if unspoken and rng.random() < 4 * self._reorder:
            last = rng.choice(unspoken)
            part = slice(last - 1, last + 1)
            yield bare(excerpt(recipe, part), rng), part

    def _splices(self, examples: Sequence[Example], rng: random.Random) -> Iterator[Example]:
        for own in examples:
            language = own.recipe.language
            others = [e for e in examples if e.recipe.language == language and e is not own]
            if not others or rng.random() >= self._splice:
                continue
            other = rng.choice(others)
            if splice := spliced(own.recipe, other.recipe, rng):
                recipe, before, after = splice
                pictures = None
                if own.pictures is not None and other.pictures is not None:
                    pictures = torch.cat([own.pictures[before], other.pictures[after]])
                yield replace(own, recipe=recipe, pictures=pictures)

    def encoded_afresh(self, examples: Sequence[Example]) -> list[Example]:
        reader, encoder = self._frozen
        documents = [reader.read(own.recipe) for own in examples]
        vectors = (own for part in batches(documents) for own in encoder.encode(documents[part]))
        encoded = zip(examples, documents, vectors, strict=True)
        return [replace(own, document=d, pieces=pieces) for own, d, pieces in encoded]


def without_punctuation(text: str) -> str:
    """Spaces take the marks' places, so that all offsets hold."""
    return _PUNCTUATION.sub(" ", text)


def unpunctuated(recipe: Recipe) -> Recipe:
    steps = (replace(step, text=without_punctuation(step.text)) for step in recipe.steps)
    return replace(recipe, steps=tuple(steps))


def _of_steps(example: Example, recipe: Recipe, steps: slice | list[int]) -> Example:
    pictures = None if example.pictures is None else example.pictures[steps]
    return replace(example, recipe=recipe, pictures=pictures)
