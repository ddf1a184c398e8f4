"""The weak supervision of localization: a step's own regions against those of other videos."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor

from cookref.link.batch import Batch, Example, Spans, integers
from cookref.link.network import Views
from cookref.localize.localizers import Find2Find, Queries
from cookref.localize.queries import resolved_queries
from cookref.recipe.flow import with_ingredients
from cookref.resolve.model import JointModel
from cookref.runtime.device import device
from cookref.vision.passages import Encoded, mention_passages
from cookref.vision.region_store import read_regions
from cookref.vision.regions import Regions, joined, stacked
from cookref.vision.step_store import read_choices
from cookref.vision.text_map import TextMap, aligned

_NEGATIVES = 3
_StepKey = tuple[str, int]


class LocalizationLoss:
    """Regions are read for one batch at a time, so memory does not grow with the videos."""

    def __init__(
        self,
        examples: Sequence[Example],
        best_frames: Mapping[str, Path],
        regions: Mapping[str, Path],
        text_map: TextMap,
    ) -> None:
        self._regions, self._text_map = regions, text_map
        seen = [example for example in examples if example.recipe.id in regions]
        self._choices = {id: read_choices(best_frames[id]) for id in {e.recipe.id for e in seen}}
        self._entities: dict[_StepKey, set[str]] = defaultdict(set)
        for example in seen:
            recipe = with_ingredients(example.recipe)
            for step, mention in recipe.mentions():
                named = [recipe.steps[step].phrase(mention)] * (mention.kind == "nominal")
                heads = (phrase.lower().split()[-1] for phrase in (*named, *mention.ingredients))
                self._entities[recipe.id, step] |= {head[:5].rstrip("es") for head in heads}

    def __call__(
        self,
        model: JointModel,
        views: Views,
        mentions: Spans,
        batch: Batch,
        rng: random.Random,
    ) -> list[Tensor]:
        """Each localizer's loss. Only the chosen one shapes the spans; the rest are rivals."""
        keys, frames = self._bags(batch)
        bag_of = {step: bag for bag, step in enumerate(keys)}
        others = {
            step: [bag_of[o] for o in keys if self._differ(keys[step], keys[o])] for step in keys
        }
        steps = batch.sentence_step[batch.word_sentence[mentions.first]].tolist()
        gold = len(batch.given_mentions.first)
        rows = [row for row in range(gold) if others.get(steps[row])]
        if not rows:
            return []
        bags = integers(
            [[bag_of[steps[row]], *rng.choices(others[steps[row]], k=_NEGATIVES)] for row in rows]
        )
        spans = model.span_vectors(views, mentions)
        text, food = (part[rows].to(device()) for part in self._queries(model, batch))
        losses = []
        for name, localizer in model.localizers.items():
            shared = spans if name == model.config.model.localization else spans.detach()
            regions = stacked(
                [joined(f.top(localizer.proposals) for f in own) for own in frames], device()
            )
            loss = localizer.loss(Queries(shared[rows], text, food), regions, bags)
            wrong = [row for row in range(gold, len(steps)) if steps[row] in bag_of]
            if wrong and isinstance(localizer, Find2Find):
                own_bags = integers([[bag_of[steps[row]]] for row in wrong])
                loss = loss + localizer.wrong_span_loss(shared[wrong], regions, own_bags)
            losses.append(loss / len(batch.sentences.unit))
        return losses

    def _bags(self, batch: Batch) -> tuple[dict[int, _StepKey], list[list[Regions]]]:
        """The batch's steps that have regions, and those of each one's frames."""
        keys, frames = {}, []
        for example, first in zip(batch.examples, batch.step_offsets, strict=False):
            recipe = example.recipe
            by_time = read_regions(self._regions[recipe.id]) if recipe.id in self._choices else {}
            for step, choice in (
                self._choices.get(recipe.id, {}).get(str(recipe.language), {}).items()
            ):
                if own := [by_time[time] for time in choice.times if time in by_time]:
                    keys[first + step] = recipe.id, step
                    frames.append(own)
        return keys, frames

    def _differ(self, a: _StepKey, b: _StepKey) -> bool:
        return a[0] != b[0] and self._entities[a].isdisjoint(self._entities[b])

    def _queries(self, model: JointModel, batch: Batch) -> list[Tensor]:
        parts = []
        for example in batch.examples:
            own = torch.zeros(len(example.given_mentions), model.config.region_width)
            if model.config.reads_text and example.recipe.id in self._choices:
                passages = mention_passages(
                    Encoded(example.recipe, example.document, example.pieces)
                )
                with torch.autocast("cpu", enabled=False):
                    own = aligned(passages, None, self._text_map.phrases, None)
            food = (
                self._text_map.food
                if model.config.reads_text
                else own.new_zeros(model.config.region_width)
            )
            parts.append(resolved_queries(example.recipe, own, food))
        return [torch.cat(column) for column in zip(*parts, strict=True)]
