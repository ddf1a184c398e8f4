"""The model, its controls and its rivals, each asked for one given mention in one given frame."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from cookref.corpus.scored_boxes import GoldBox
from cookref.evaluate.links import place
from cookref.localize.boxes import steps_to_box
from cookref.localize.localizer import EmbeddedRecipe, KeyFrame, Localizer
from cookref.localize.mentioned_things import rows_of
from cookref.localize.region_scorers import EARLIER_PROPOSALS, PAPER_PROPOSALS
from cookref.recipe.records import Recipe
from cookref.vision.geometry import area, iou, off_centre
from cookref.vision.regions import Regions

# The best of their kind on the YouCook2-BB boxes of training videos.
_CENTRAL_BOX = (0.2, 0.1, 0.8, 0.95)
_PRIOR_SIZE, _PRIOR_CENTRE = 0.1, 8.0

_Spot = tuple[int, int]  # A step's number, and a mention's place in it.
_Ask = Callable[[GoldBox], _Spot | None]


def answers(
    localizer: Localizer,
    given: Mapping[str, EmbeddedRecipe],
    found: EmbeddedRecipe | None,
    foreign: EmbeddedRecipe | None,
    boxes: Sequence[GoldBox],
    key_frame: Callable[[float], KeyFrame],
) -> Iterator[dict[str, Any]]:
    """For one video: gold mentions are `given` per language, and English ones `found`.

    `foreign` is another video's recipe.
    """
    english = given["en"]
    gold, same = english.linked.recipe, _by_id(english.linked.recipe)
    entrants = [
        ("model", localizer, english, same),
        *((name, rival, english, same) for name, rival in localizer.rivals().items()),
        *((name, localizer, own, same) for name, own in controls(localizer, english).items()),
    ]
    for language in sorted(given.keys() - {"en"}):
        own = given[language]
        entrants.append((f"model_{language}", localizer, own, _by_id(own.linked.recipe)))
    if found:
        matching = _by_place(gold, found.linked.recipe)
        entrants.append(("model_predicted_mentions", localizer, found, matching))
    if foreign:
        drawn = _at_random(foreign.linked.recipe, found is None)
        entrants.append(("model_foreign_phrase", localizer, foreign, drawn))
    for method, entrant, embedded, ask in entrants:
        find = entrant.finder(embedded)
        for box in boxes:
            if spot := ask(box):
                localized = find(spot[0], key_frame(box.time_seconds), None)
                xyxy, confidence = localized.xyxy[spot[1]], float(localized.confidence[spot[1]])
                yield _answer(method, box, xyxy, confidence, confidence >= entrant.threshold)
    rows, at_random = rows_of(gold), {"random_proposal": EARLIER_PROPOSALS}
    if "find2find" in localizer.rivals():
        at_random["random_of_ten"] = PAPER_PROPOSALS
    for box in boxes:
        words, regions = english.words[rows[box.mention]], key_frame(box.time_seconds).regions
        for method, xyxy in _untrained(box, words, regions, at_random).items():
            yield _answer(method, box, xyxy, 1.0, True)


def controls(localizer: Localizer, embedded: EmbeddedRecipe) -> dict[str, EmbeddedRecipe]:
    """Controls: the recipe without its links, and with "food" for every phrase."""
    unlinked = embedded.linked._replace(recipe=_unlinked(embedded.linked.recipe))
    food = localizer.encode_english(["food"]).expand_as(embedded.words)
    return {
        "model_without_anaphora": embedded._replace(linked=unlinked),
        "model_asked_for_food": embedded._replace(words=food),
    }


def _untrained(
    box: GoldBox, words: Tensor, regions: Regions, at_random: Mapping[str, int]
) -> dict[str, Tensor]:
    """`at_random` names each method that draws one of the first so many regions."""
    xyxy, (logits,) = regions.xyxy, regions.logits(words[None, : regions.vector.shape[1]])
    prior = _PRIOR_SIZE * (area(xyxy) + 1e-4).log() - _PRIOR_CENTRE * off_centre(xyxy)
    drawn = {
        method: xyxy[random.Random(repr(box)).randrange(min(count, len(xyxy)))]
        for method, count in at_random.items()
    }
    return drawn | {
        "central_box": torch.tensor(_CENTRAL_BOX),
        "untrained_detector": xyxy[logits.argmax()],
        "untrained_detector_with_prior": xyxy[(logits + prior).argmax()],
        "best_possible_proposal": xyxy[iou(xyxy, torch.tensor(box.xyxy)).argmax()],
    }


def _unlinked(recipe: Recipe) -> Recipe:
    return recipe.with_mentions(
        replace(mention, antecedents=()) for _, mention in recipe.mentions()
    ).with_actions(replace(action, inputs=()) for _, action in recipe.actions())


def _spots(recipe: Recipe) -> dict[str, _Spot]:
    steps = enumerate(recipe.steps)
    return {m.id: (number, row) for number, step in steps for row, m in enumerate(step.mentions)}


def _by_id(recipe: Recipe) -> _Ask:
    spots = _spots(recipe)
    return lambda box: spots.get(box.mention)


def _by_place(gold: Recipe, predicted: Recipe) -> _Ask:
    """The predicted mention that matches the gold one, if one does and would be given a box."""
    spots, boxed = _spots(predicted), set(steps_to_box(predicted, False))
    said = {place(n, m): spots[m.id] for n, m in predicted.mentions() if n in boxed}
    places = {mention.id: place(number, mention) for number, mention in gold.mentions()}
    return lambda box: said.get(places[box.mention])


def _at_random(recipe: Recipe, is_given: bool) -> _Ask:
    boxed = set(steps_to_box(recipe, is_given))
    spots = [spot for spot in _spots(recipe).values() if spot[0] in boxed]
    return lambda box: random.Random(repr(box)).choice(spots) if spots else None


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
