"""Boxes by a localizer that was trained with the text heads: the papers', or `joint`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from cookref.link.config import ModelConfig
from cookref.localize.localizer import EmbeddedRecipe, Find, KeyFrame, Localized
from cookref.localize.mentioned_things import rows_by_step
from cookref.localize.queries import resolved_queries
from cookref.localize.region_scorers import GuidedScorer, Queries, text_logits
from cookref.localize.voting import vote
from cookref.runtime.device import device
from cookref.vision.regions import stacked
from cookref.vision.text_map import Encode, TextMap, aligned
from cookref.vision.text_map_inputs import TextMapInputs


@dataclass(frozen=True)
class TrainedLocalizer:
    config: ModelConfig
    localizers: nn.ModuleDict
    method: str
    text_map: TextMap
    encode_phrases: Encode

    @property
    def threshold(self) -> float:
        # Without a text side, nothing says whether a thing is in view.
        return self.config.model.box_threshold * self.config.reads_text

    def own_words(self, mentions: TextMapInputs, language: str | None) -> Tensor:
        if not self.config.reads_text:
            return self.encode_english(mentions.texts)
        return aligned(mentions, language, self.text_map.phrases, self.encode_phrases)

    def encode_english(self, phrases: Sequence[str]) -> Tensor:
        if not self.config.reads_text:
            return torch.zeros(len(phrases), self.config.region_width)
        return self.encode_phrases(phrases)

    def rivals(self) -> Mapping[str, Self]:
        return {name: replace(self, method=name) for name in ("dvsa", "find2find")}

    def finder(self, embedded: EmbeddedRecipe) -> Find:
        recipe, scorer = embedded.linked.recipe, self.localizers[self.method]
        food = self.text_map.food if self.config.reads_text else self.encode_english([""])[0]
        text, food = resolved_queries(recipe, embedded.words, food)
        queries, rows = (embedded.linked.spans, text, food), rows_by_step(recipe)

        def find(step: int, frame: KeyFrame, _: Tensor | None) -> Localized:
            own = Queries(*(part[rows[step]].to(device()) for part in queries))
            return _localize(scorer, own, frame)

        return find


@torch.no_grad()
def _localize(scorer: Any, queries: Queries, frame: KeyFrame) -> Localized:
    regions = stacked([frame.regions.top(scorer.proposals)], device())
    bags = torch.zeros(len(queries.text), 1, dtype=torch.long, device=device())
    scores, xyxy = scorer(queries, regions, bags)[:, 0], regions.xyxy[0]
    if isinstance(scorer, GuidedScorer):
        boxes, support = vote(F.softmax(scores, dim=1), xyxy)
        chosen = boxes[torch.arange(len(boxes)), support.argmax(1)]
    else:
        chosen = xyxy[scores.argmax(1)]
    seen = text_logits(queries.text, regions, bags)[:, 0].amax(1).sigmoid()
    return Localized(chosen.cpu(), seen.cpu())
