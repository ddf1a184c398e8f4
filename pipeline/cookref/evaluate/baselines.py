"""The model and its rivals, each asked for one given mention in one given frame."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor

from cookref.corpus.scored_boxes import GoldBox
from cookref.evaluate.links import place
from cookref.link.decoding import Linked
from cookref.localize.localizers import PAPER_PROPOSALS, Queries
from cookref.localize.locator import Locator
from cookref.recipe.records import Recipe
from cookref.vision.geometry import area, iou, off_centre
from cookref.vision.regions import Regions

# The best of their kind on the YouCook2-BB boxes of training videos.
_CENTRAL_BOX = (0.2, 0.1, 0.8, 0.95)
_PRIOR_SIZE, _PRIOR_CENTRE = 0.1, 8.0


class Reading(NamedTuple):
    """A resolved recipe, and its mentions' own words in the regions' space."""

    linked: Linked
    own_words: Tensor


def answers(
    locator: Locator,
    given: Mapping[str, Reading],
    found: Reading | None,
    boxes: Sequence[GoldBox],
    regions: Mapping[float, Regions],
) -> Iterator[dict[str, Any]]:
    """For one video: gold mentions are `given` per language, and English ones `found`."""
    english = given["en"]
    gold = english.linked.recipe
    unlinked = gold.with_mentions(replace(m, antecedents=()) for _, m in gold.mentions())
    without_anaphora = english._replace(linked=english.linked._replace(recipe=unlinked))
    entrants = [
        ("model", None, english),
        ("dvsa", "dvsa", english),
        ("find2find", "find2find", english),
        ("model_without_anaphora", None, without_anaphora),
        *((f"model_{language}", None, own) for language, own in given.items() if language != "en"),
        *([("model_predicted_mentions", None, found)] if found else []),
    ]
    for method, localizer, reading in entrants:
        queries = locator.queries(*reading)
        rows = (
            _rows_by_place(gold, reading.linked.recipe)
            if reading is found
            else _rows(reading.linked.recipe)
        )
        for box in boxes:
            if box.mention in rows and box.time_seconds in regions:
                own = Queries(*(part[rows[box.mention], None] for part in queries))
                xyxy, confidence = (
                    part[0, 0]
                    for part in locator.locate(own, [regions[box.time_seconds]], localizer)
                )
                yield _answer(
                    method, box, xyxy, float(confidence), bool(confidence >= locator.threshold)
                )
    for box in boxes:
        if box.time_seconds in regions:
            words = english.own_words[_rows(gold)[box.mention]]
            for method, xyxy in _untrained(box, words, regions[box.time_seconds]).items():
                yield _answer(method, box, xyxy, 1.0, True)


def _untrained(box: GoldBox, words: Tensor, regions: Regions) -> dict[str, Tensor]:
    xyxy = regions.xyxy
    logits = (regions.vector.float() @ words + regions.shift) * regions.scale
    prior = _PRIOR_SIZE * (area(xyxy) + 1e-4).log() - _PRIOR_CENTRE * off_centre(xyxy)
    drawn = random.Random(repr(box)).randrange(min(PAPER_PROPOSALS, len(xyxy)))
    return {
        "random_proposal": xyxy[drawn],
        "central_box": torch.tensor(_CENTRAL_BOX),
        "untrained_detector": xyxy[logits.argmax()],
        "untrained_detector_with_prior": xyxy[(logits + prior).argmax()],
        "best_possible_proposal": xyxy[iou(xyxy, torch.tensor(box.xyxy)).argmax()],
    }


def _rows(recipe: Recipe) -> dict[str, int]:
    return {mention.id: row for row, (_, mention) in enumerate(recipe.mentions())}


def _rows_by_place(gold: Recipe, predicted: Recipe) -> dict[str, int]:
    """The row of the predicted mention that matches each gold one, where one does."""
    rows = {place(*own): row for row, own in enumerate(predicted.mentions())}
    return {own[1].id: rows[place(*own)] for own in gold.mentions() if place(*own) in rows}


def _answer(
    method: str, box: GoldBox, xyxy: Tensor, confidence: float, shown: bool
) -> dict[str, Any]:
    where = {"track": box.track, "time_seconds": box.time_seconds}
    return where | {
        "method": method,
        "xyxy": xyxy.tolist(),
        "confidence": confidence,
        "shown": shown,
    }
