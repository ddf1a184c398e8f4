"""Choosing a box for each mention of a resolved recipe."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from cookref.link.batch import Example
from cookref.link.config import ModelConfig
from cookref.link.decoding import Linked
from cookref.localize.localizers import Guided, Queries, text_logits
from cookref.localize.queries import resolved_queries
from cookref.runtime.device import device
from cookref.vision.geometry import iou
from cookref.vision.passages import Encoded, mention_passages
from cookref.vision.regions import Regions, stacked
from cookref.vision.text_map import Encode, TextMap, aligned

_SAME_OBJECT_IOU = 0.4


class Located(NamedTuple):
    xyxy: Float[Tensor, "mention frame 4"]
    confidence: Float[Tensor, "mention frame"]  # That the thing is in view at all, from 0 to 1.


class Locator:
    def __init__(
        self,
        config: ModelConfig,
        localizers: nn.ModuleDict,
        text_map: TextMap,
        encode_english: Encode,
    ) -> None:
        self._config, self._localizers = config, localizers
        self._text_map, self._encode_english = text_map, encode_english
        # Without a text side, nothing says whether a thing is in view.
        self.threshold = config.model.box_threshold * config.reads_text

    def own_words(self, example: Example, linked: Linked) -> Float[Tensor, "mention dim"]:
        if not self._config.reads_text:
            return torch.zeros(len(linked.spans), self._config.region_width)
        passages = mention_passages(Encoded(linked.recipe, example.document, example.pieces))
        return aligned(
            passages, linked.recipe.language, self._text_map.phrases, self._encode_english
        )

    def queries(self, linked: Linked, own_words: Tensor) -> Queries:
        food = (
            self._text_map.food
            if self._config.reads_text
            else torch.zeros(self._config.region_width)
        )
        text, food = resolved_queries(linked.recipe, own_words, food)
        return Queries(linked.spans, text.to(device()), food.to(device()))

    @torch.no_grad()
    def locate(
        self, queries: Queries, frames: Sequence[Regions], method: str | None = None
    ) -> Located:
        """The box of each mention in each frame, by the model's own localizer or by a rival."""
        localizer: Any = self._localizers[method or self._config.model.localization]
        regions = stacked([frame.top(localizer.proposals) for frame in frames], device())
        bags = torch.arange(len(frames), device=device()).expand(len(queries.text), -1)
        scores = localizer(queries, regions, bags)
        is_guided = isinstance(localizer, Guided)
        boxes = _consensus(scores, regions) if is_guided else regions.xyxy[bags, scores.argmax(2)]
        seen = text_logits(queries.text, regions, bags).masked_fill(~regions.is_real, -torch.inf)
        return Located(boxes.cpu(), seen.amax(2).sigmoid().cpu())


def _consensus(scores: Float[Tensor, "mention frame region"], regions: Regions) -> Tensor:
    """Near-copies of one object vote: take the box that overlaps the most probability, and
    average it with those that it overlaps."""
    belief, overlaps = scores.softmax(2), iou(regions.xyxy[:, :, None], regions.xyxy[:, None])
    best = torch.einsum("mfr,frs->mfs", belief, ((overlaps - 0.5) * 10).sigmoid()).argmax(2)
    frames = torch.arange(len(overlaps), device=best.device)
    weights = F.normalize(belief * (overlaps[frames, best] > _SAME_OBJECT_IOU), p=1, dim=2)
    return torch.einsum("mfr,frc->mfc", weights, regions.xyxy)
