"""Scoring regions for mentions, learnt with no boxes.

A step's regions are a bag that holds the mentioned object somewhere. Each localizer scores
regions, and learns from telling a mention's own bag, always the first, from other videos' bags.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from torch import Tensor, nn

from cookref.vision.geometry import area, off_centre
from cookref.vision.regions import Regions

PAPER_PROPOSALS = 10
EARLIER_PROPOSALS = 20  # What models before format 4 chose among.
_PADDING = -1e4
_HIDDEN = 128
# Chosen on the YouCook2-BB boxes of training videos, and not learnt.
_PHRASE, _FOOD, _CENTRE, _SIZE, _TYPICAL_LOG_AREA = 0.7, 0.45, 3.5, 0.04, -0.75
# Left free, the correction learns a step's surroundings, which also tell bags apart.
_LONGEST_CORRECTION = 0.1

Scores = Float[Tensor, "mention bag region"]


class Queries(NamedTuple):
    span: Float[Tensor, "mention span_dim"]  # The representation shared with linking.
    text: Float[Tensor, "mention dim"]  # What it refers to, in the regions' own space.
    food: Float[Tensor, "mention dim"]  # The word "food" for a food; otherwise `text` again.


def text_logits(
    text: Float[Tensor, "mention dim"], regions: Regions, bags: Int[Tensor, "mention bag"]
) -> Scores:
    """The untrained detector's score."""
    cosines = torch.einsum("md,brd->mbr", text, regions.vector).float()
    own = cosines.gather(1, bags[..., None].expand(-1, -1, cosines.shape[2]))
    return (own + regions.shift[bags]) * regions.scale[bags]


class GuidedScorer(nn.Module):
    """Starts from the detector's score and a prior on boxes, and learns to correct the query."""

    proposals: int | None = None

    def __init__(self, span_width: int, region_width: int) -> None:
        super().__init__()
        self.correction = nn.Linear(span_width, region_width, bias=False)
        nn.init.zeros_(self.correction.weight)

    def forward(self, queries: Queries, regions: Regions, bags: Tensor) -> Scores:
        # Regions with no text side give a zero query, which the correction must replace whole.
        reach = torch.where(queries.text.any(dim=1, keepdim=True), _LONGEST_CORRECTION, 1.0)
        correction = F.normalize(self.correction(queries.span).float(), eps=1.0)
        text = F.normalize(queries.text + reach * correction, eps=0.5)
        mixed = (_PHRASE * text + _FOOD * queries.food) / (_PHRASE + _FOOD)
        log_area = (area(regions.xyxy) + 1e-4).log()
        prior = (
            -_CENTRE * off_centre(regions.xyxy) - _SIZE * (log_area - _TYPICAL_LOG_AREA).square()
        )
        scores = (_PHRASE + _FOOD) * text_logits(mixed, regions, bags) + prior[bags]
        return scores.masked_fill(~regions.is_real[bags], _PADDING)

    def loss(self, queries: Queries, regions: Regions, bags: Tensor) -> Tensor:
        scores = self(queries, regions, bags)
        attended = (scores.softmax(dim=2) * scores).sum(2)
        return -attended.log_softmax(dim=1)[:, 0].sum()


class Find2Find(nn.Module):
    """The paper's own: a feed-forward net over [span, region], pooled by attention.

    Of its four cases of label, `loss` has a gold span's two, and `wrong_span_loss` the others.
    """

    proposals: int | None = PAPER_PROPOSALS

    def __init__(self, span_width: int, region_width: int) -> None:
        super().__init__()
        self.span, self.region = nn.Linear(span_width, _HIDDEN), nn.Linear(region_width, _HIDDEN)
        self.attention, self.verdict = nn.Linear(_HIDDEN, 1), nn.Linear(_HIDDEN, 1)

    def forward(self, queries: Queries, regions: Regions, bags: Tensor) -> Scores:
        return self._attend(queries.span, regions, bags)[0]

    def loss(self, queries: Queries, regions: Regions, bags: Tensor) -> Tensor:
        logits = self._bag_logits(queries.span, regions, bags)
        return F.softplus(-logits[:, 0]).sum() + F.softplus(logits[:, 1:]).mean(1).sum()

    def wrong_span_loss(self, spans: Tensor, regions: Regions, bags: Tensor) -> Tensor:
        """Neither the dummy span nor a wrong one matches a region, even of its own step."""
        return F.softplus(self._bag_logits(spans, regions, bags)).sum()

    def _bag_logits(self, spans: Tensor, regions: Regions, bags: Tensor) -> Tensor:
        scores, hidden = self._attend(spans, regions, bags)
        return (scores.softmax(dim=2) * self.verdict(hidden)[..., 0]).sum(2)

    def _attend(self, spans: Tensor, regions: Regions, bags: Tensor) -> tuple[Scores, Tensor]:
        seen = (
            self.region(_standardised(regions))
            .index_select(0, bags.flatten())
            .unflatten(0, bags.shape)
        )
        hidden = (self.span(spans)[:, None, None] + seen).relu()
        scores = self.attention(hidden)[..., 0].float()
        return scores.masked_fill(~regions.is_real[bags], _PADDING), hidden


class Dvsa(nn.Module):
    """Karpathy and Fei-Fei's alignment: a dot product, each bag's best region, a ranking margin."""

    proposals: int | None = PAPER_PROPOSALS

    def __init__(self, span_width: int, region_width: int) -> None:
        super().__init__()
        self.span, self.region = nn.Linear(span_width, _HIDDEN), nn.Linear(region_width, _HIDDEN)

    def forward(self, queries: Queries, regions: Regions, bags: Tensor) -> Scores:
        seen = (
            self.region(_standardised(regions))
            .index_select(0, bags.flatten())
            .unflatten(0, bags.shape)
        )
        scores = torch.einsum("mh,mbrh->mbr", self.span(queries.span), seen).float() / _HIDDEN**0.5
        return scores.masked_fill(~regions.is_real[bags], _PADDING)

    def loss(self, queries: Queries, regions: Regions, bags: Tensor) -> Tensor:
        best = self(queries, regions, bags).amax(dim=2)
        return (1 + best[:, 1:] - best[:, :1]).relu().mean(1).sum()


LOCALIZERS: dict[str, type[GuidedScorer | Find2Find | Dvsa]] = {
    "joint": GuidedScorer,
    "find2find": Find2Find,
    "dvsa": Dvsa,
}


def _standardised(regions: Regions) -> Tensor:
    return regions.vector * regions.vector.shape[-1] ** 0.5
