"""Cutting sentences into clauses, one for each verb, and giving each mention to one of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from cookref.link.batch import RESULT, ZERO, Batch, Spans
from cookref.link.layers import Mlp
from cookref.link.ops import normalised, pick, side_by_side, span_sums
from cookref.link.spans import SpanEncoder, WordStates

_VERBS_AROUND = 4  # A mention's verb is among so many on either side of it.


@dataclass(frozen=True)
class Clauses:
    """In text order. A sentence with no verb is a clause too, whose verb is its full stop."""

    verbs: Spans  # Their units are sentences.
    batch: Batch

    @classmethod
    def of(cls, verbs: Spans, batch: Batch, skipped: Tensor | None = None) -> "Clauses":
        """`skipped` marks the sentences that need a verb to get a clause."""
        needs_one = torch.ones_like(batch.sentences.unit).bool() if skipped is None else ~skipped
        stops = batch.sentences.last[needs_one.index_fill(0, verbs.unit, False)]
        every = verbs.join(batch.spans(stops, stops))
        return cls(every.take(every.first.argsort(stable=True)), batch)

    def __len__(self) -> int:
        return len(self.verbs.first)

    @cached_property
    def has_verb(self) -> Bool[Tensor, " clause"]:
        return self.verbs.first != self.batch.sentences.last[self.verbs.unit]

    @cached_property
    def recipe(self) -> Int[Tensor, " clause"]:
        return self.batch.sentence_recipe[self.verbs.unit]

    @cached_property
    def step(self) -> Int[Tensor, " clause"]:
        return self.batch.sentence_step[self.verbs.unit]

    def at(self, words: Int[Tensor, " word"]) -> Int[Tensor, " word"]:
        """The clause whose verb starts at each word, or else next after it."""
        return torch.searchsorted(self.verbs.first.contiguous(), words.contiguous())

    def extents(self, mentions: Spans) -> Spans:
        """From each clause's first mention or verb to its last, or to its sentence's edge."""
        sentence, sentences = self.verbs.unit, self.batch.sentences
        first = self.verbs.first.scatter_reduce(0, mentions.unit, mentions.first, "amin")
        last = self.verbs.last.scatter_reduce(0, mentions.unit, mentions.last, "amax")
        is_new = F.pad(sentence, (1, 1), value=-1).diff() != 0
        return Spans(
            torch.arange(len(self), device=first.device),
            torch.where(is_new[:-1], sentences.first[sentence], first),
            torch.where(is_new[1:], sentences.last[sentence], last),
            torch.full_like(first, RESULT),
        )

    def zeros(self, clauses: Int[Tensor, " zero"]) -> Spans:
        verbs = self.verbs.take(clauses)
        return Spans(clauses, verbs.first, verbs.last, torch.full_like(clauses, ZERO))


class Parse(NamedTuple):
    """What is linked. The mentions' units are clauses."""

    clauses: Clauses
    mentions: Spans
    doubt: Float[Tensor, "#member mention"] | None = None  # Logits, if some may be no mentions.
    is_spoken: Bool[Tensor, " recipe"] | None = None  # None if the model has heard no speech.


class Owners(NamedTuple):
    """Each mention's choice among the clauses around it."""

    clause: Int[Tensor, "mention choice"]
    logits: Float[Tensor, "member mention choice"]

    def best(self) -> Int[Tensor, " mention"]:
        return self.clause.gather(1, self.logits.mean(0).argmax(1, keepdim=True))[:, 0]


class OwnerScorer(nn.Module):
    """Sees the mention, the verb, the words between them, and how many verbs are among those."""

    def __init__(self, members: int, width: int) -> None:
        super().__init__()
        self.place = nn.Parameter(torch.randn(members, 2 * _VERBS_AROUND, width))
        self.score = Mlp(members, 4 * width + 1, width, 1)

    def forward(
        self, encoder: SpanEncoder, words: WordStates, mentions: Spans, clauses: Clauses
    ) -> Owners:
        """The mentions' units are sentences."""
        offsets = torch.arange(-_VERBS_AROUND, _VERBS_AROUND, device=mentions.first.device)
        around = clauses.at(mentions.first)[:, None] + offsets
        clause = around.clamp(0, len(clauses) - 1)
        is_choice = (around == clause) & (clauses.verbs.unit[clause] == mentions.unit[:, None])
        logits = torch.where(is_choice, 0.0, -1e4).repeat(len(self.place), 1, 1)
        rows, columns = (is_choice & (is_choice.sum(1, keepdim=True) > 1)).nonzero().unbind(1)
        if not len(rows):
            return Owners(clause, logits)
        own, verbs = mentions.take(rows), clauses.verbs.take(clause[rows, columns])
        first, last = torch.minimum(own.last, verbs.last), torch.maximum(own.first, verbs.first)
        last = last.maximum(first)
        evidence = side_by_side(
            *encoder(words, own, verbs),
            normalised(span_sums(first, last)(words.inner)),
            pick(self.place, columns),
            (last - first).log1p()[None, :, None],
        )
        logits[:, rows, columns] = self.score(evidence).squeeze(2).float()
        return Owners(clause, logits)
