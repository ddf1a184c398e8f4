"""The span representation that mention detection, linking and localization share."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from cookref.link.batch import Batch, Spans
from cookref.link.layers import Convolutions, Dropout, Linear
from cookref.link.ops import RowSums, group_mean, normalised, pick, ranges, side_by_side
from cookref.link.params import ModelParams
from cookref.text.pooling import word_means

WIDTH_BINS = (1, 2, 3, 4, 8, 16)
_PAPER_WIDTH_EMBEDDING = 20
_FIRST, _LAST, _INNER = _ROLES = range(3)


class WordStates(NamedTuple):
    """A batch's words. Their roles are projected once, so that a span costs only additions."""

    raw: Float[Tensor, "1 word encoder_dim"]
    inner: Float[Tensor, "member word dim"]
    # Each word as the first, the last and an inner word of a span, and then each bin of lengths.
    terms: Float[Tensor, "member term dim"]


def word_vectors(
    pieces: Float[Tensor, "piece dim"], batch: Batch, centre: Tensor | None
) -> Float[Tensor, "1 word dim"]:
    """A word is the mean of its pieces, less a centre that would drown all else.

    With none given, that is its own recipe's mean, which also takes away most of the language.
    """
    raw = word_means(pieces, batch.piece_word, len(batch.words))[None]
    if centre is None:
        recipe, steps = batch.word_recipe, slice(batch.word_count)
        centre = pick(group_mean(raw[:, steps], recipe[steps], len(batch.examples)), recipe)
    return normalised(raw - centre)


class SpanEncoder(nn.Module):
    """A feed-forward layer over [first word, last word, width] and, if projected, the mean word."""

    bins: Tensor

    def __init__(self, encoder_width: int, params: ModelParams) -> None:
        super().__init__()
        self.members, width = params.members, params.width
        self.is_projected = params.span == "projected"
        self.register_buffer("bins", torch.tensor(WIDTH_BINS), persistent=False)
        self.dropout = Dropout(params.dropout)
        self.input_dropout = Dropout(params.input_dropout)
        self.roles = Linear(self.members, encoder_width, len(_ROLES) * width)
        bins = torch.randn(self.members, len(WIDTH_BINS) + 1, _PAPER_WIDTH_EMBEDDING)
        self.width = nn.Parameter(0.3 * bins)
        self.from_width = Linear(self.members, _PAPER_WIDTH_EMBEDDING, width, bias=False)
        self.neighbours = None
        if params.finds_verbs:  # They learn where a sentence's clauses begin and end.
            self.neighbours = Convolutions(self.members, width, params.dropout)
            self.from_neighbours = Linear(self.members, width, len(_ROLES) * width)
        boundary_width = 2 * encoder_width + _PAPER_WIDTH_EMBEDDING
        self.node_width = width if self.is_projected else boundary_width
        self.frozen_width = 0 if self.is_projected or params.tuned_layers else 2 * encoder_width

    def dropped(self, raw: Float[Tensor, "1 row encoder_dim"]) -> Tensor:
        """In training, each member misses other parts of the encoder's vectors."""
        return self.input_dropout(raw.expand(self.members, -1, -1))

    def words(self, raw: Float[Tensor, "1 word encoder_dim"], batch: Batch) -> WordStates:
        roles = self.roles(self.dropped(raw)).float()
        if self.neighbours is not None:
            context = self.neighbours(roles.chunk(len(_ROLES), dim=2)[_INNER], batch.word_line)
            roles = roles + self.from_neighbours(normalised(context))
        roles = roles.unflatten(2, (len(_ROLES), -1))
        terms = torch.cat([roles.flatten(1, 2), self.from_width(self.width).float()], dim=1)
        return WordStates(raw, roles[:, :, _INNER], terms)

    def forward(
        self, words: WordStates, *sets: Spans
    ) -> tuple[Float[Tensor, "member span dim"], ...]:
        """The vectors of each set of spans. Asking for several at once saves calls."""
        first, last = torch.cat([s.first for s in sets]), torch.cat([s.last for s in sets])
        lengths, roles = last - first + 1, len(_ROLES)
        length_terms = roles * words.raw.shape[1] + torch.bucketize(lengths, self.bins)
        fixed = torch.stack([roles * first + _FIRST, roles * last + _LAST, length_terms], dim=1)
        counts = len(fixed.T) + lengths * self.is_projected
        span, place = ranges(counts)
        inner = place - len(fixed.T)
        is_fixed = inner < 0
        rows = torch.where(
            is_fixed, fixed[span, inner.clamp(max=-1)], roles * (first[span] + inner) + _INNER
        )
        weights = lengths.reciprocal()[span].masked_fill(is_fixed, 1).expand(self.members, -1)
        vectors = F.gelu(RowSums(rows, counts)(words.terms, weights))
        return vectors.split([len(own.first) for own in sets], dim=1) if sets[1:] else (vectors,)

    def boundaries(self, words: WordStates, spans: Spans) -> Float[Tensor, "member span node_dim"]:
        """The papers give the linker the concatenation itself."""
        ends = pick(words.raw, spans.first), pick(words.raw, spans.last)
        width = pick(self.width, torch.bucketize(spans.last - spans.first + 1, self.bins))
        return self.dropout(side_by_side(*ends, width))
