"""Finding mentions: noun phrases and pronouns among all spans, and each step's zero anaphor."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from cookref.link.batch import NOMINAL, PRONOUN, ZERO, Batch, Spans, integers
from cookref.link.ops import Linear, Mlp, group_sum, pick, ranges
from cookref.link.spans import SpanEncoder, Words

MAX_SPAN_WORDS = 12
_KEPT_PER_WORD = 0.5
_VERB_HANDICAP = 1.0  # Taken off the logit of a one-word span that is also the step's verb.


@dataclass(frozen=True)
class Detection:
    """Every candidate with its logit: the worded spans, then one zero anaphor per step."""

    candidates: Spans
    logits: Float[Tensor, " candidate"]
    pronoun_logits: Float[Tensor, " worded"]
    verb_log_probabilities: Float[Tensor, " word"]
    first_of_word: Int[Tensor, " word"]  # The first candidate that starts at each word.
    room: Int[Tensor, " word"]  # How many start there.

    @property
    def verbs(self) -> Int[Tensor, " step"]:
        return self.candidates.first[len(self.pronoun_logits) :]

    def find(self, mentions: Spans) -> tuple[Int[Tensor, " mention"], Bool[Tensor, " mention"]]:
        """Each mention's candidate, and whether it has one: it may be too long."""
        is_zero, extra_words = mentions.kind == ZERO, mentions.last - mentions.first
        worded = self.first_of_word[mentions.first] + extra_words
        index = torch.where(is_zero, len(self.pronoun_logits) + mentions.step, worded)
        exists = is_zero | (extra_words < self.room[mentions.first])
        return index * exists, exists

    def decode(self) -> Int[Tensor, " mention"]:
        """The likely candidates, best first, skipping any span that overlaps a better one."""
        logits, has_spans = self.logits.clone(), self.room > 0
        as_verb = self.verb_log_probabilities[has_spans].exp()
        logits[self.first_of_word[has_spans]] -= _VERB_HANDICAP * as_verb
        likely = (logits > 0).nonzero()[:, 0]
        likely = likely[logits[likely].argsort(descending=True, stable=True)]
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
        """Each step's best candidates, so that linking is not quadratic in all spans."""
        order = self.logits.argsort(descending=True, stable=True)
        order = order[self.candidates.step[order].argsort(stable=True)]
        step, rank = ranges(torch.bincount(self.candidates.step))
        words = batch.steps.last - batch.steps.first + 1
        return order[(rank < words[step] * _KEPT_PER_WORD) & (words[step] > 1)]


class MentionDetector(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.span = Mlp(width, width // 2, 2)
        self.verb = Linear(width, 1)
        self.zero = Mlp(3 * width, width // 2, 1)

    def forward(self, encoder: SpanEncoder, words: Words, batch: Batch) -> Detection:
        steps, step = batch.steps, batch.word_step
        # A step's last word is its added full stop, where no span starts or ends.
        position = torch.arange(batch.word_count, device=step.device)
        room = (steps.last[step] - position).clamp(max=MAX_SPAN_WORDS)
        first, extra_words = ranges(room)
        worded = Spans(step[first], first, first + extra_words, torch.full_like(first, NOMINAL))
        vectors = encoder(words, worded)
        span_logits, pronoun_logits = self.span(vectors).float().unbind(1)
        worded.kind[pronoun_logits > 0] = PRONOUN

        single = encoder(words, Spans(step, position, position, position))
        verb_logits = self.verb(single)[:, 0].float().masked_fill(room == 0, -1e4)
        verb_log_probabilities, verb = _choose_per_step(verb_logits, step, len(steps.step))
        action = group_sum(single * verb_log_probabilities.exp()[:, None], step, len(verb))
        stated = group_sum(
            vectors * span_logits.detach().sigmoid()[:, None], worded.step, len(verb)
        )
        evidence = torch.cat(
            [action, encoder(words, steps), F.layer_norm(stated, stated.shape[1:])], 1
        )
        zero_logits = self.zero(evidence)[:, 0].float().masked_fill(steps.first == steps.last, -1e4)

        zeros = Spans(steps.step, verb, verb, torch.full_like(verb, ZERO))
        return Detection(
            worded.join(zeros),
            torch.cat([span_logits, zero_logits]),
            pronoun_logits,
            verb_log_probabilities,
            room.cumsum(0) - room,
            room,
        )


def _choose_per_step(logits: Tensor, step: Tensor, steps: int) -> tuple[Tensor, Tensor]:
    """A log-softmax within each step, and each step's best word."""
    top = logits.new_zeros(steps).scatter_reduce(
        0, step, logits.detach(), "amax", include_self=False
    )
    shifted = logits - top[step]
    tops = (shifted == 0).nonzero()[:, 0]
    best = step.new_zeros(steps).scatter_reduce(0, step[tops], tops, "amin", include_self=False)
    return shifted - pick(group_sum(shifted.exp(), step, steps).log(), step), best
