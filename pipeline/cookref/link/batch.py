"""Several recipes as flat tensors. Words, sentences and steps are numbered across the batch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, get_args

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from cookref.corpus.conventions import Convention
from cookref.recipe.records import Kind, Recipe
from cookref.runtime.device import device
from cookref.text.document import Document, covering
from cookref.text.spelling import trigrams

KINDS: tuple[Kind, ...] = get_args(Kind)
NOMINAL, PRONOUN, ZERO, RESULT = range(4)
SPELLING_WIDTH = 256


@dataclass(frozen=True)
class Example:
    """A recipe and what the frozen encoders made of it."""

    recipe: Recipe
    document: Document
    pieces: Float[Tensor, "piece dim"]
    pictures: Float[Tensor, "step picture_dim"] | None = None  # Zeros for a step with no video.
    convention: Convention = "steps"  # Of the recipe's own labels.

    @cached_property
    def given_verbs(self) -> list[tuple[int, int]]:
        """First and last word of each of the recipe's own actions."""
        return [self.document.covering(step, *own.verb) for step, own in self.recipe.actions()]

    @cached_property
    def given_mentions(self) -> list[tuple[int, int, int, int]]:
        """First word, last word, kind, and the first word of its verb or -1, of each mention."""
        actions = zip(self.recipe.actions(), self.given_verbs, strict=True)
        verbs: dict[str | None, int] = {own.id: first for (_, own), (first, _) in actions}
        return [
            (
                *self.document.covering(step, mention.start, mention.end),
                KINDS.index(mention.kind),
                verbs.get(mention.action, -1),
            )
            for step, mention in self.recipe.mentions()
        ]


class Spans(NamedTuple):
    """Runs of words; `last` is inclusive. A span's unit is its sentence, or later its clause."""

    unit: Int[Tensor, " span"]
    first: Int[Tensor, " span"]
    last: Int[Tensor, " span"]
    kind: Int[Tensor, " span"]

    def take(self, index: Tensor | slice) -> "Spans":
        if isinstance(index, slice):
            return Spans(*(column[index] for column in self))
        rows = index.nonzero().squeeze(1) if index.dtype == torch.bool else index
        return Spans(*(column.index_select(0, rows) for column in self))

    def join(self, other: "Spans") -> "Spans":
        return Spans(*map(torch.cat, zip(self, other, strict=True)))


class Batch:
    """The words of all the steps come first, and those of all the ingredient lists after them."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        documents = [example.document for example in examples]
        self.word_offsets = _offsets(len(d.words) for d in documents)
        self.step_offsets = _offsets(len(e.recipe.steps) for e in examples)
        self.entry_offsets = _offsets(len(d.entries) for d in documents)
        self.word_count = self.word_offsets[-1]
        entries = [own for document in documents for own in document.entries]
        self.words = [word for document in documents for word in document.words]
        self.words += [word for own in entries for word in own]
        self.windows = [length for document in documents for length in document.windows]
        self.pieces = torch.cat([example.pieces.to(device()) for example in examples])

        entry_starts = [self.word_count + at for at in _offsets(map(len, entries))]
        list_offsets = [entry_starts[first] for first in self.entry_offsets]
        owners = [
            np.select(
                [d.piece_words >= 0, d.piece_entry_words >= 0],
                [d.piece_words + in_steps, d.piece_entry_words + in_list],
                -1,  # The markers around a window.
            )
            for d, in_steps, in_list in zip(
                documents, self.word_offsets, list_offsets, strict=False
            )
        ]
        self.piece_word = integers(np.concatenate(owners))
        placed = list(zip(documents, self.word_offsets, strict=False))
        starts = [start + at for d, at in placed for start in d.sentence_starts[:-1]]
        steps = [start + at for d, at in placed for start in d.step_starts[:-1]]
        self.sentences = _runs([*starts, self.word_count])
        self.entries = _runs(entry_starts)
        self.word_sentence = _owners([*starts, self.word_count])
        self.sentence_step = _owners([*steps, self.word_count])[self.sentences.first]
        self.step_recipe = _owners(self.step_offsets)
        self.sentence_recipe = self.step_recipe[self.sentence_step]
        self.word_recipe = torch.cat([_owners(self.word_offsets), _owners(list_offsets)])
        self.word_line = _owners(starts + entry_starts)  # Its sentence or its entry.

    def spans(self, first: Tensor, last: Tensor, kind: int = NOMINAL) -> Spans:
        return Spans(self.word_line[first], first, last, torch.full_like(first, kind))

    @cached_property
    def given_verbs(self) -> Spans:
        placed = zip(self.examples, self.word_offsets, strict=False)
        rows = [(a + at, b + at) for example, at in placed for a, b in example.given_verbs]
        return self.spans(*integers(rows).view(-1, 2).T)

    @cached_property
    def _given(self) -> Int[Tensor, "4 mention"]:
        rows = [
            (first + at, last + at, kind, verb + at if verb >= 0 else verb)
            for example, at in zip(self.examples, self.word_offsets, strict=False)
            for first, last, kind, verb in example.given_mentions
        ]
        return integers(rows).view(-1, 4).T

    @cached_property
    def given_mentions(self) -> Spans:
        first, last, kind, _ = self._given
        return Spans(self.word_sentence[first], first, last, kind)

    @property
    def given_owners(self) -> Int[Tensor, " mention"]:
        """The first word of each given mention's verb, or -1."""
        return self._given[3]

    @cached_property
    def given_names(self) -> Spans:
        """The words that name each entry's food; the whole entry where those are not given."""
        entries = (
            covering(words, *(own.span or (0, len(own.text))))
            for e in self.examples
            for words, own in zip(e.document.entries, e.recipe.ingredients, strict=True)
        )
        first, last = integers(list(entries)).view(-1, 2).T + self.entries.first
        return self.entries._replace(first=first, last=last)

    @cached_property
    def spelling(self) -> Float[Tensor, "1 word spelling"]:
        spelt = np.stack([trigrams(word.form, SPELLING_WIDTH) for word in self.words])
        return torch.from_numpy(spelt[None]).to(device())

    @cached_property
    def pictures(self) -> Float[Tensor, "1 step picture_dim"]:
        own = [example.pictures for example in self.examples if example.pictures is not None]
        return torch.cat(own)[None].to(device(), torch.float32)


def _offsets(lengths: Iterable[int]) -> list[int]:
    return list(accumulate(lengths, initial=0))


def _owners(offsets: list[int]) -> Int[Tensor, " item"]:
    return integers(np.repeat(np.arange(len(offsets) - 1), np.diff(offsets)))


def _runs(offsets: list[int]) -> Spans:
    first, last = integers(offsets[:-1]), integers(offsets[1:]) - 1
    return Spans(
        torch.arange(len(first), device=device()), first, last, torch.full_like(first, RESULT)
    )


def integers(values: object) -> Tensor:
    return torch.as_tensor(values, dtype=torch.long, device=device())
