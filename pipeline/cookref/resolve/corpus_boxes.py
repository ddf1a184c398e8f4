"""Boxes for a corpus's recipes, from the pipeline's stores."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from cookref.corpus.scored_boxes import GoldBox
from cookref.evaluate.baselines import Reading, answers
from cookref.link.batch import Example
from cookref.link.decoding import Linked
from cookref.link.examples import Stores
from cookref.localize.boxes import with_boxes
from cookref.localize.locator import Locator
from cookref.recipe.records import Recipe
from cookref.resolve.model import JointModel
from cookref.runtime.progress import progress
from cookref.video.store import read_sizes
from cookref.vision.proposals import Proposer
from cookref.vision.region_store import read_regions
from cookref.vision.step_store import read_choices
from cookref.vision.text_map import TextMap


def localize(
    model: JointModel,
    folder: Path,
    examples: Sequence[Example],
    given: Sequence[Linked],
    found: Sequence[Linked],
    boxes: Mapping[str, Sequence[GoldBox]],
    stores: Stores,
) -> tuple[list[Recipe], list[dict[str, Any]]]:
    """The predicted recipes with their boxes, and every method's answer for each gold box."""
    vision = model.config.vision
    assert vision is not None
    locator = Locator(
        model.config,
        model.localizers,
        TextMap.load(folder),
        Proposer(vision.regions, vision.frame_features).encode_phrases,
    )
    frames, best_frames, regions = map(stores.shards, ("frames", "best_frames", "regions"))
    recipes: list[Recipe] = []
    rows: list[dict[str, Any]] = []
    triples = progress(zip(examples, given, found, strict=True), "Localizing", len(examples))
    for video_id, group in groupby(triples, lambda triple: triple[0].recipe.id):
        if video_id not in regions:
            recipes += [linked.recipe for *_, linked in group]
            continue
        by_time, choices = read_regions(regions[video_id]), read_choices(best_frames[video_id])
        sizes = read_sizes(frames[video_id])
        with_gold, with_found = {}, {}
        for example, gold, own in group:
            language = str(example.recipe.language)
            with_gold[language] = Reading(gold, locator.own_words(example, gold))
            with_found[language] = Reading(own, locator.own_words(example, own))
            queries = locator.queries(*with_found[language])
            recipes.append(
                with_boxes(own.recipe, locator, queries, choices[language], by_time, sizes)
            )
        if own_boxes := boxes.get(video_id):
            english = None if found is given else with_found["en"]
            rows += answers(locator, with_gold, english, own_boxes, by_time)
    return recipes, rows
