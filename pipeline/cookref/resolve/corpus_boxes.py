"""Boxes for a corpus's recipes, from the pipeline's stores."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

from cookref.corpus.scored_boxes import GoldBox
from cookref.evaluate.box_baselines import answers
from cookref.link.batch import Example
from cookref.link.decoding import Linked
from cookref.link.examples import FeatureStores
from cookref.localize.boxes import VideoFrames, with_boxes
from cookref.localize.localizer import EmbeddedRecipe, KeyFrame, Localizer
from cookref.recipe.records import Recipe
from cookref.resolve.localizing import embed_recipe, load_localizer
from cookref.resolve.model import JointModel
from cookref.runtime.progress import progress
from cookref.store.shards import shard_path
from cookref.video.store import read_jpegs, read_sizes, sampled_times
from cookref.vision.region_store import read_regions
from cookref.vision.step_store import read_choices, read_frame_vectors, read_step_vectors

_READINGS_KEPT = 16  # Those of one video, and of the one before.


def localize(
    model: JointModel,
    folder: Path,
    examples: Sequence[Example],
    given: Sequence[Linked],
    found: Sequence[Linked],
    boxes: Mapping[str, Sequence[GoldBox]],
    stores: FeatureStores,
) -> tuple[list[Recipe], list[dict[str, Any]]]:
    """The predicted recipes with their boxes, and every method's answer for each gold box."""
    localizer, filmed = load_localizer(model, folder), stores.shards("regions")

    @lru_cache(_READINGS_KEPT)
    def read(row: int, is_gold: bool) -> EmbeddedRecipe:
        return stored_embedded(localizer, examples[row], (given if is_gold else found)[row], stores)

    ids, has_gold_only = [example.recipe.id for example in examples], found is given
    english = [n for n, e in enumerate(examples) if e.recipe.language == "en" and ids[n] in filmed]
    before = dict(zip(english, english[-1:] + english[:-1], strict=True))
    recipes: list[Recipe] = []
    rows: list[dict[str, Any]] = []
    for video_id, group in groupby(progress(range(len(ids)), "Localizing"), ids.__getitem__):
        if video_id not in filmed:
            recipes += [found[row].recipe for row in group]
            continue
        own = {str(examples[row].recipe.language): row for row in group}
        video_frames = stored_video_frames(stores, video_id)
        choices = read_choices(shard_path(stores.root / "best_frames", video_id))
        for language, row in own.items():
            embedded = read(row, has_gold_only)
            recipes.append(
                with_boxes(localizer, embedded, video_frames, choices[language], has_gold_only)
            )
        if own_boxes := boxes.get(video_id):
            gold = {language: read(row, True) for language, row in own.items()}
            predicted = None if has_gold_only else read(own["en"], False)
            other = before[own["en"]]
            foreign = None if other == own["en"] else read(other, has_gold_only)
            rows += answers(localizer, gold, predicted, foreign, own_boxes, video_frames.key_frame)
    return recipes, rows


def stored_embedded(
    localizer: Localizer, example: Example, linked: Linked, stores: FeatureStores
) -> EmbeddedRecipe:
    recipe = example.recipe
    shard = shard_path(stores.root / "step_vectors", recipe.id)
    steps = read_step_vectors(shard, recipe.language, len(recipe.steps))
    return embed_recipe(localizer, example, linked, steps)


def stored_video_frames(stores: FeatureStores, video_id: str) -> VideoFrames:
    frames, features, regions = (
        shard_path(stores.root / stage, video_id)
        for stage in ("frames", "frame_features", "regions")
    )
    sizes = read_sizes(frames)
    jpegs = dict(zip(sizes, read_jpegs(frames, list(sizes)), strict=True))
    keys = {time: KeyFrame(jpegs[time], own) for time, own in read_regions(regions).items()}
    return VideoFrames(
        sampled_times(frames), jpegs, sizes, read_frame_vectors(features), keys.__getitem__
    )
