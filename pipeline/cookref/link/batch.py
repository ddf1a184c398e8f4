"""Several recipes as flat tensors. Words, steps and mentions are numbered across the batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, get_args

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from cookref.recipe.records import Kind, Recipe
from cookref.runtime.device import device
from cookref.text.document import Document
from cookref.text.spelling import trigrams

KINDS: tuple[Kind, ...] = get_args(Kind)
NOMINAL, PRONOUN, ZERO, STEP = range(4)
SPELLING_WIDTH = 256


@dataclass(frozen=True)
class Example:
    """A recipe and what the frozen encoders made of it."""

    recipe: Recipe
    document: Document
    pieces: Float[Tensor, "piece dim"]
    pictures: Float[Tensor, "step picture_dim"] | None = None  # Zeros for a step with no video.

    @cached_property
    def given_mentions(self) -> list[tuple[int, int, int, int]]:
        """Step, first word, last word and kind of the recipe's own mentions."""
        return [
            (
                step,
                *self.document.covering(step, mention.start, mention.end),
                KINDS.index(mention.kind),
            )
            for step, mention in self.recipe.mentions()
        ]


class Spans(NamedTuple):
    """Runs of words; `last` is inclusive."""

    step: Int[Tensor, " span"]
    first: Int[Tensor, " span"]
    last: Int[Tensor, " span"]
    kind: Int[Tensor, " span"]

    def take(self, index: Tensor) -> "Spans":
        return Spans(*(column[index] for column in self))

    def join(self, other: "Spans") -> "Spans":
        return Spans(*map(torch.cat, zip(self, other, strict=True)))


class Batch:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        documents = [example.document for example in examples]
        self.word_offsets = list(accumulate((len(d.words) for d in documents), initial=0))
        self.step_offsets = list(accumulate((len(e.recipe.steps) for e in examples), initial=0))
        self.words = [word for document in documents for word in document.words]
        self.word_count = self.word_offsets[-1]
        self.windows = [length for document in documents for length in document.windows]
        self.pieces = torch.cat([example.pieces.to(device()) for example in examples])
        placed = list(zip(documents, self.word_offsets, strict=False))
        # The window markers all go to one extra word, which is then dropped.
        self.piece_word = integers(
            np.concatenate(
                [
                    np.where(d.piece_words < 0, self.word_count, d.piece_words + at)
                    for d, at in placed
                ]
            )
        )
        starts = integers([start + at for d, at in placed for start in d.step_starts[:-1]])
        lengths = starts.diff(append=integers([self.word_count]))
        numbers = torch.arange(len(starts), device=device())
        self.steps = Spans(numbers, starts, starts + lengths - 1, torch.full_like(starts, STEP))
        self.word_step = torch.repeat_interleave(lengths)
        self.step_recipe = torch.repeat_interleave(integers(self.step_offsets).diff())

    @cached_property
    def given_mentions(self) -> Spans:
        places = zip(self.examples, self.step_offsets, self.word_offsets, strict=False)
        rows = [
            (step + steps, first + words, last + words, kind)
            for example, steps, words in places
            for step, first, last, kind in example.given_mentions
        ]
        return Spans(*integers(rows).view(-1, 4).T)

    @cached_property
    def spelling(self) -> Float[Tensor, "word spelling"]:
        forms = (word.form for word in self.words)
        return torch.from_numpy(np.stack([trigrams(form, SPELLING_WIDTH) for form in forms])).to(
            device()
        )

    @cached_property
    def pictures(self) -> Float[Tensor, "step picture_dim"]:
        own = [example.pictures for example in self.examples if example.pictures is not None]
        return torch.cat(own).to(device(), torch.float32)


def integers(values: object) -> Tensor:
    return torch.as_tensor(values, dtype=torch.long, device=device())
