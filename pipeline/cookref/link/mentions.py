"""Finding noun phrases and pronouns among all spans, and verbs among all words."""

from dataclasses import dataclass
from functools import cached_property

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from cookref.link.batch import PRONOUN, ZERO, Batch, Spans, integers
from cookref.link.layers import Linear, Mlp
from cookref.link.ops import best_in_group, choose, group_sum, normalised, ranges
from cookref.link.params import ModelParams
from cookref.link.spans import SpanEncoder, WordStates

MAX_SPAN_WORDS = 12
_KEPT_PER_WORD = 0.5
_NEVER = -1e4


@dataclass(frozen=True)
class Detection:
    """Every candidate with its logit: the worded spans, and then the candidates for verbs.

    Where a sentence is one action, that is its likeliest verb, scored as a zero anaphor. Otherwise
    it is each of its words, scored as a verb.
    """

    candidates: Spans
    logits: Float[Tensor, "member candidate"]
    pronoun_logits: Float[Tensor, "member worded"]
    verb_log_probabilities: Float[Tensor, "member word"] | None  # If a sentence is one action.
    first_of_word: Int[Tensor, " word"]  # The first candidate that starts at each word.
    room: Int[Tensor, " word"]  # How many start there.

    @property
    def worded(self) -> int:
        return self.pronoun_logits.shape[1]

    @cached_property
    def mean_logits(self) -> Float[Tensor, " candidate"]:
        return self.logits.detach().mean(0)

    def find(self, mentions: Spans) -> tuple[Int[Tensor, " mention"], Bool[Tensor, " mention"]]:
        """Each mention's candidate, and whether it has one: it may be too long."""
        is_zero, extra_words = mentions.kind == ZERO, mentions.last - mentions.first
        worded = self.first_of_word[mentions.first] + extra_words
        index = torch.where(is_zero, self.worded + mentions.unit, worded)
        has_zeros = self.verb_log_probabilities is not None
        exists = torch.where(is_zero, has_zeros, extra_words < self.room[mentions.first])
        return index * exists, exists

    def decode(self) -> Int[Tensor, " mention"]:
        """The likely candidates, best first, skipping any span that overlaps a better one."""
        likely = (self.mean_logits > 0).nonzero()[:, 0]
        likely = likely[self.mean_logits[likely].argsort(descending=True, stable=True)]
        spans = self.candidates.take(likely)
        kept: list[int] = []
        taken: set[int] = set()
        for index, first, last in torch.stack([likely, spans.first, spans.last], dim=1).tolist():
            words = range(first, last + 1)
            if taken.isdisjoint(words):
                taken.update(words)
                kept.append(index)
        return integers(sorted(kept))

    def prune(self, batch: Batch) -> Int[Tensor, " mention"]:
        """Each sentence's best candidates, so that linking is not quadratic in all spans."""
        order = self.mean_logits.argsort(descending=True, stable=True)
        order = order[self.candidates.unit[order].argsort(stable=True)]
        sentence, rank = ranges(torch.bincount(self.candidates.unit))
        words = (batch.sentences.last - batch.sentences.first + 1)[sentence]
        return order[(rank < words * _KEPT_PER_WORD) & (words > 1)]


class MentionDetector(nn.Module):
    def __init__(self, params: ModelParams) -> None:
        super().__init__()
        members, width = params.members, params.width
        self.span = Mlp(members, width, width // 2, 2)
        self.verb = Linear(members, width, 1)
        self.zero = Mlp(members, 3 * width, width // 2, 1)
        self.finds_verbs, self._links_by_kind = params.finds_verbs, params.pair_features
        if self.finds_verbs:  # Most words are no verbs, and most spans no mentions.
            self.verb.expect(-2)
            self.span.last.expect(-3)

    def forward(self, encoder: SpanEncoder, words: WordStates, batch: Batch) -> Detection:
        sentences, sentence = batch.sentences, batch.word_sentence
        # A sentence's last word is its added full stop, where no span starts or ends.
        position = torch.arange(batch.word_count, device=sentence.device)
        room = (sentences.last[sentence] - position).clamp(max=MAX_SPAN_WORDS)
        first, extra_words = ranges(room)
        worded = batch.spans(first, first + extra_words)
        verbs, log_probabilities = batch.spans(position, position, ZERO), None
        vectors, single = encoder(words, worded, verbs)
        span_logits, pronoun_logits = self._span_logits(vectors)
        # A candidate has one kind and one place, so the first member settles those.
        worded.kind.masked_fill_(pronoun_logits[0] > 0, PRONOUN)
        logits = self.verb_logits(single).masked_fill(room == 0, _NEVER)
        if not self.finds_verbs:
            count = len(sentences.unit)
            log_probabilities = choose(logits, sentence, count)
            verbs = verbs.take(best_in_group(logits[0], sentence, count))
            logits = self.zero_logits(
                group_sum(single * log_probabilities.exp()[..., None], sentence, count),
                encoder(words, sentences)[0],
                group_sum(vectors * span_logits.detach().sigmoid()[..., None], worded.unit, count),
            ).masked_fill(sentences.first == sentences.last, _NEVER)
        return Detection(
            worded.join(verbs),
            torch.cat([span_logits, logits], dim=1),
            pronoun_logits,
            log_probabilities,
            room.cumsum(0) - room,
            room,
        )

    def _span_logits(self, vectors: Tensor) -> tuple[Float[Tensor, "member span"], ...]:
        """Of being a mention, and a pronoun.

        The papers do not tell pronouns from nouns, so there that loss shapes no shared layer.
        """
        if self._links_by_kind:
            return self.span(vectors).float().unbind(2)
        hidden, last = self.span.first(vectors).relu(), self.span.last
        return last(hidden)[..., 0].float(), last(hidden.detach())[..., 1].float()

    def verb_logits(self, single_words: Tensor) -> Float[Tensor, "member word"]:
        return self.verb(single_words).squeeze(2).float()

    def zero_logits(self, verbs: Tensor, clauses: Tensor, mention_sums: Tensor) -> Tensor:
        """Whether each clause leaves its object unspoken."""
        evidence = torch.cat([verbs, clauses, normalised(mention_sums)], dim=2)
        return self.zero(evidence).squeeze(2).float()
