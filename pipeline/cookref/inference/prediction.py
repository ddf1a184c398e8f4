"""Predicting a corpus's recipes from the pipeline's stores."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from cookref.core.jsonl import write_jsonl
from cookref.core.progress import progress
from cookref.core.recipe import Recipe
from cookref.corpus.corpus import Corpus
from cookref.corpus.scored_boxes import GoldBox, by_video
from cookref.corpus.selection import box_lists, scored_recipes
from cookref.inference.boxes import with_boxes
from cookref.inference.contest import Reading, answers
from cookref.inference.examples import Stores
from cookref.inference.grounding import Grounder
from cookref.inference.linking import Linked, link_recipes
from cookref.nn.batch import Example
from cookref.nn.model import JointModel
from cookref.nn.storage import load_model
from cookref.scoring.boxes import ANSWERS
from cookref.video.store import read_sizes
from cookref.vision.proposals import Proposer
from cookref.vision.region_store import read_regions
from cookref.vision.step_store import read_choices
from cookref.vision.text_map import TextMap

_CURVE_THRESHOLD = 0.05


def predict(
    model_folder: Path,
    corpus: Corpus,
    split: str,
    boxes: Sequence[GoldBox],
    stores: Stores,
    out: Path,
) -> None:
    model = load_model(model_folder)
    shape = model.config.model
    scored = {(recipe.id, recipe.language) for recipe in scored_recipes(corpus, split)}
    asked = {
        (b.track, b.time_seconds): b
        for own in box_lists(boxes, corpus, split).values()
        for b in own
    }
    boxed_videos = by_video(asked.values() if shape.localization != "none" else ())
    recipes = [r for r in corpus.recipes if (r.id, r.language) in scored or r.id in boxed_videos]
    examples = stores.examples(sorted(recipes, key=lambda recipe: recipe.id), model.config)
    finds_mentions = shape.mentions != "gold"
    given = _link(model, examples, True)
    found = _link(model, examples, False) if finds_mentions else given
    predicted = [own.recipe for own in found]
    rows: list[dict[str, Any]] = []
    if shape.localization != "none":
        predicted, rows = _localize(
            model, model_folder, examples, given, found, boxed_videos, stores
        )

    def write(name: str, own: Sequence[Recipe]) -> None:
        write_jsonl(
            (recipe for recipe in own if (recipe.id, recipe.language) in scored),
            out / f"{name}.jsonl",
        )

    write("gold_mentions", [own.recipe for own in given])
    write("predictions", predicted)
    kept = [
        example for example in examples if (example.recipe.id, example.recipe.language) in scored
    ]
    write(
        "low_threshold",
        [own.recipe for own in _link(model, kept, not finds_mentions, _CURVE_THRESHOLD)],
    )
    ANSWERS.write_rows(out / "boxes.parquet", rows)


def _link(
    model: JointModel, examples: Sequence[Example], given: bool, threshold: float | None = None
) -> list[Linked]:
    return list(progress(link_recipes(model, examples, given, threshold), "Linking", len(examples)))


def _localize(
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
    grounder = Grounder(
        model, TextMap.load(folder), Proposer(vision.regions, vision.frame_features).encode_phrases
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
        with_gold, with_found = {}, {}
        for example, gold, own in group:
            language = str(example.recipe.language)
            with_gold[language] = Reading(gold, grounder.own_words(example, gold))
            with_found[language] = Reading(own, grounder.own_words(example, own))
            queries, sizes = grounder.queries(*with_found[language]), read_sizes(frames[video_id])
            recipes.append(
                with_boxes(own.recipe, grounder, queries, choices[language], by_time, sizes)
            )
        if own_boxes := boxes.get(video_id):
            rows += answers(
                grounder,
                with_gold,
                None if found is given else with_found["en"],
                own_boxes,
                by_time,
            )
    return recipes, rows
