"""The span representation that mention detection, linking and localization share."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from torch import Tensor, nn

from cookref.link.batch import Batch, Spans
from cookref.link.ops import Dropout, Linear, group_mean, pick, span_sum, with_neighbours
from cookref.link.params import ModelParams

WIDTH_BINS = (1, 2, 3, 4, 8, 16)
_PAPER_WIDTH_EMBEDDING = 20
_DILATIONS = (1, 2, 4)


class Words(NamedTuple):
    """A batch's words. Their roles are projected once, so that a span costs only additions."""

    raw: Float[Tensor, "word encoder_dim"]
    as_first: Float[Tensor, "word dim"]
    as_last: Float[Tensor, "word dim"]
    as_inner: Float[Tensor, "word dim"]


def word_vectors(pieces: Float[Tensor, "piece dim"], batch: Batch, centre: Tensor | None) -> Tensor:
    """A word is the mean of its pieces, less a centre that would drown all else.

    With none given, that is its own recipe's mean, which also takes away most of the language.
    """
    raw = group_mean(pieces.float(), batch.piece_word, len(batch.words) + 1)[:-1]
    if centre is None:
        recipe, steps = batch.word_recipe, slice(batch.word_count)
        centre = pick(group_mean(raw[steps], recipe[steps], len(batch.examples)), recipe)
    return F.layer_norm(raw - centre, raw.shape[1:])


class _Neighbours(nn.Module):
    """Dilated convolutions within a sentence, which learn where its clauses begin and end."""

    def __init__(self, params: ModelParams) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Linear(3 * params.width, params.width) for _ in _DILATIONS)
        self.roles = Linear(params.width, 3 * params.width)
        self.dropout = Dropout(params.dropout)

    def forward(self, x: Float[Tensor, "word dim"], line: Int[Tensor, " word"]) -> Tensor:
        for layer, gap in zip(self.layers, _DILATIONS, strict=True):
            around = with_neighbours(F.layer_norm(x, x.shape[1:]), line, gap)
            x = x + self.dropout(layer(around).relu().float())
        return self.roles(F.layer_norm(x, x.shape[1:])).float()


class SpanEncoder(nn.Module):
    """A feed-forward layer over [first word, last word, width] and, if projected, the mean word."""

    bins: Tensor

    def __init__(self, encoder_width: int, params: ModelParams) -> None:
        super().__init__()
        self.is_projected = params.span == "projected"
        self.register_buffer("bins", torch.tensor(WIDTH_BINS), persistent=False)
        self.dropout = Dropout(params.dropout)
        self.input_dropout = Dropout(params.input_dropout)
        self.roles = Linear(encoder_width, 3 * params.width)
        self.width = nn.Embedding(len(WIDTH_BINS) + 1, _PAPER_WIDTH_EMBEDDING)
        self.from_width = nn.Linear(_PAPER_WIDTH_EMBEDDING, params.width, bias=False)
        nn.init.normal_(self.width.weight, std=0.3)
        self.neighbours = _Neighbours(params) if params.finds_verbs else None
        boundary_width = 2 * encoder_width + _PAPER_WIDTH_EMBEDDING
        self.node_width = params.width if self.is_projected else boundary_width
        self.frozen_width = 0 if self.is_projected or params.tuned_layers else 2 * encoder_width

    def words(self, raw: Float[Tensor, "word encoder_dim"], batch: Batch) -> Words:
        roles = self.roles(self.input_dropout(raw)).float()
        if self.neighbours is not None:
            roles = roles + self.neighbours(roles.chunk(3, dim=1)[2], batch.word_line)
        return Words(raw, *(role.contiguous() for role in roles.chunk(3, dim=1)))

    def forward(self, words: Words, spans: Spans) -> Float[Tensor, "span dim"]:
        total = pick(words.as_first, spans.first) + pick(words.as_last, spans.last)
        total = total + pick(self.from_width(self.width.weight), self._bin(spans))
        if self.is_projected:
            lengths = (spans.last - spans.first + 1)[:, None]
            total = total + span_sum(words.as_inner, spans.first, spans.last) / lengths
        return F.gelu(total)

    def nodes(self, words: Words, spans: Spans) -> Float[Tensor, "span node_dim"]:
        """What the linker sees. The papers give it the concatenation itself."""
        if self.is_projected:
            return self.forward(words, spans)
        ends = pick(words.raw, spans.first), pick(words.raw, spans.last)
        return self.dropout(torch.cat([*ends, self.width(self._bin(spans))], dim=1))

    def _bin(self, spans: Spans) -> Tensor:
        return torch.bucketize(spans.last - spans.first + 1, self.bins)
