"""The default localizer: the frozen encoders' evidence, weighed, with no part in training."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import torch
from jaxtyping import Bool, Float
from torch import Tensor

from cookref.localize.box_evidence import (
    RegionEvidence,
    SoughtThings,
    in_view_evidence,
    region_evidence,
)
from cookref.localize.calibration import Calibration
from cookref.localize.localizer import EmbeddedRecipe, Find, KeyFrame, Localized
from cookref.localize.mentioned_things import rows_by_step, things_of
from cookref.localize.queries import inherited
from cookref.localize.voting import choose_together, vote
from cookref.vision.regions import Regions
from cookref.vision.siglip import FrameParts, Siglip
from cookref.vision.text_map import Encode, TextMap, aligned
from cookref.vision.text_map_inputs import TextMapInputs

_NOMINAL_INHERITS = 0.5
_FRAMES_KEPT = 64  # Those of one video, for which each translation and each rival asks again.


@dataclass(frozen=True)
class CalibratedLocalizer:
    known: Calibration
    threshold: float
    text_map: TextMap
    encoders: tuple[Encode, Encode]  # Of English, for the detector and for the frame encoder.
    parts_of: Callable[[KeyFrame], FrameParts]
    keeps_apart: bool = True

    @classmethod
    def of(
        cls, known: Calibration, threshold: float, text_map: TextMap, detect: Encode, siglip: Siglip
    ) -> Self:
        @lru_cache(_FRAMES_KEPT)
        def parts_of(frame: KeyFrame) -> FrameParts:
            return siglip.encode_parts(frame.jpeg, frame.regions.xyxy)

        return cls(known, threshold, text_map, (detect, siglip.encode_texts), parts_of)

    def own_words(self, mentions: TextMapInputs, language: str | None) -> Tensor:
        spaces = zip((self.text_map.phrases, self.text_map.steps), self.encoders, strict=True)
        return torch.cat([aligned(mentions, language, *space) for space in spaces], dim=1)

    def encode_english(self, phrases: Sequence[str]) -> Tensor:
        return torch.cat([encode(phrases) for encode in self.encoders], dim=1)

    def rivals(self) -> Mapping[str, Self]:
        kept = torch.tensor([name != "size_in_vessel" for name in RegionEvidence._fields])
        blind = replace(self.known, where=self.known.where * kept)
        return {
            "model_one_by_one": replace(self, keeps_apart=False),
            "model_without_vessels": replace(self, known=blind),
        }

    def finder(self, embedded: EmbeddedRecipe) -> Find:
        steps = self.sought(embedded)

        def find(step: int, frame: KeyFrame, around: Tensor | None) -> Localized:
            (sought, apart), parts = steps[step], self.parts_of(frame)
            where = region_evidence(sought, frame.regions, parts, self.known)
            belief = self.belief(where, frame.regions)
            evidence = in_view_evidence(sought, where, belief, parts.whole, around, self.known)
            seen = (torch.stack(evidence, dim=1) @ self.known.in_view).sigmoid()
            boxes, support = vote(belief, frame.regions.xyxy, float(self.known.same_object_iou))
            # A thing that gets no box must not take a region from one that does.
            is_boxed = (seen >= self.threshold) & self.keeps_apart
            apart = apart & is_boxed & is_boxed[:, None]
            chosen = choose_together(boxes, seen[:, None] * support, apart)
            return Localized(boxes[torch.arange(len(boxes)), chosen], seen)

        return find

    def belief(self, where: RegionEvidence, regions: Regions) -> Float[Tensor, "thing region"]:
        scores = torch.stack(where, dim=2) @ self.known.where
        return (scores + regions.vector @ self.known.appearance).softmax(1)

    def sought(
        self, embedded: EmbeddedRecipe
    ) -> list[tuple[SoughtThings, Bool[Tensor, "thing thing"]]]:
        """Each step's things, and which of them may not share a box."""
        recipe, width = embedded.linked.recipe, len(self.known.food)
        things = things_of(recipe)
        is_named = torch.tensor([thing.is_named for thing in things], dtype=torch.bool)[:, None]
        step = embedded.steps[[number for number, _ in recipe.mentions()]]
        # An "it" that leads nowhere is some food, of which only its step tells.
        words = torch.where(is_named, embedded.words[:, :width], self.known.food)
        looks = torch.where(is_named, embedded.words[:, width:], step)
        words, looks = (inherited(recipe, things, own, _NOMINAL_INHERITS) for own in (words, looks))
        every = SoughtThings(
            words,
            looks,
            step,
            torch.tensor([float(thing.is_food) for thing in things]),
            torch.tensor([float(thing.is_in_vessel) for thing in things]),
        )
        return [
            (
                SoughtThings(*(part[rows] for part in every)),
                ~torch.tensor(
                    [[things[a].may_share_a_box(things[b]) for b in rows] for a in rows],
                    dtype=torch.bool,
                ),
            )
            for rows in rows_by_step(recipe)
        ]
