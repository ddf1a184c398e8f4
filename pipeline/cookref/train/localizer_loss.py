"""The weak supervision of localization: a step's own regions against those of other videos."""

import random

import torch
from torch import Tensor

from cookref.link.batch import Batch, Spans, integers
from cookref.link.spans import WordStates
from cookref.localize.queries import resolved_queries
from cookref.localize.region_scorers import Find2Find, Queries
from cookref.resolve.model import JointModel
from cookref.runtime.device import device
from cookref.train.bags import Bags, StepKey
from cookref.vision.regions import stacked
from cookref.vision.text_map import TextMap, aligned
from cookref.vision.text_map_inputs import EncodedRecipe, mention_map_inputs


class LocalizationLoss:
    def __init__(self, bags: Bags, text_map: TextMap) -> None:
        self._bags, self._text_map = bags, text_map

    def __call__(
        self,
        model: JointModel,
        words: WordStates,
        mentions: Spans,
        batch: Batch,
        rng: random.Random,
    ) -> list[Tensor]:
        """Each localizer's loss. Only the chosen one shapes the spans; the rest are rivals."""
        keys = self._steps(batch)
        steps = batch.sentence_step[batch.word_sentence[mentions.first]].tolist()
        taught = [row for row, step in enumerate(steps) if step in keys]
        gold = [row for row in taught if row < len(batch.given_mentions.first)]
        if not gold:
            return []
        negatives = self._bags.negatives(list(keys.values()), rng)
        drawn = {step: [keys[step], *own] for step, own in zip(keys, negatives, strict=True)}
        read = self._bags.read((key for own in drawn.values() for key in own), rng)
        place = {key: number for number, key in enumerate(read)}

        def bags_of(own_steps: list[int]) -> Tensor:
            return integers([[place[key] for key in drawn[step]] for step in own_steps])

        spans, wrong = model.span_vectors(words, mentions), taught[len(gold) :]
        with torch.autocast("cpu", enabled=False):
            text, food = (part[gold].to(device()) for part in self._queries(model, batch))
        losses = []
        for name, localizer in model.localizers.items():
            shared = spans if name == model.config.model.localization else spans.detach()
            bags, count = bags_of([steps[row] for row in gold]), localizer.proposals
            if count:  # The papers' take one positive frame and one negative.
                regions = stacked([bag.frame.top(count) for bag in read.values()], device())
                bags = bags[:, :2]
            else:
                regions = stacked([bag.whole for bag in read.values()], device())
            loss = localizer.loss(Queries(shared[gold], text, food), regions, bags)
            if isinstance(localizer, Find2Find):
                dummies = shared.new_zeros(len(keys), shared.shape[1])  # One for each step.
                bags = bags_of([*(steps[row] for row in wrong), *keys])[:, :2]
                others = torch.cat([shared[wrong], dummies])
                loss = loss + localizer.wrong_span_loss(others, regions, bags)
            losses.append(loss / len(batch.sentences.unit))
        return losses

    def _steps(self, batch: Batch) -> dict[int, StepKey]:
        """The steps that teach, by their number in the batch."""
        return {
            first + step: (example.recipe.id, step)
            for example, first in zip(batch.examples, batch.step_offsets, strict=False)
            for step in range(len(example.recipe.steps))
            if self._bags.teaches((example.recipe.id, step))
        }

    def _queries(self, model: JointModel, batch: Batch) -> list[Tensor]:
        parts = []
        for example in batch.examples:
            own = torch.zeros(len(example.given_mentions), model.config.region_width)
            if model.config.reads_text and self._bags.has_video(example.recipe.id):
                map_inputs = mention_map_inputs(
                    EncodedRecipe(example.recipe, example.document, example.pieces)
                )
                own = aligned(map_inputs, None, self._text_map.phrases, None)
            food = (
                self._text_map.food
                if model.config.reads_text
                else own.new_zeros(model.config.region_width)
            )
            parts.append(resolved_queries(example.recipe, own, food))
        return [torch.cat(column) for column in zip(*parts, strict=True)]
