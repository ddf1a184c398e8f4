"""Predicting a corpus's recipes from the pipeline's stores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cookref.corpus.corpus import Corpus
from cookref.corpus.scored_boxes import GoldBox, by_video
from cookref.corpus.selection import box_lists, scored_recipes
from cookref.evaluate.box_scores import ANSWERS
from cookref.link.batch import Example
from cookref.link.decoding import Linked, link_recipes
from cookref.link.examples import FeatureStores
from cookref.recipe.flow import with_ingredients
from cookref.resolve.corpus_boxes import localize
from cookref.resolve.model import JointModel
from cookref.resolve.model_folder import load_model
from cookref.runtime.progress import progress
from cookref.store.predictions import write_jsonl

_CURVE_THRESHOLD = 0.05


def predict(
    model_folder: Path,
    corpus: Corpus,
    split: str,
    boxes: Sequence[GoldBox],
    stores: FeatureStores,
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
    examples = stores.examples(
        sorted(recipes, key=lambda recipe: recipe.id), corpus.conventions, model.config
    )
    finds_mentions = shape.mentions != "gold"
    given = _link(model, examples, True)
    found = _link(model, examples, False) if finds_mentions else given
    predicted = [own.recipe for own in found]
    rows: list[dict[str, Any]] = []
    if shape.localization != "none":
        predicted, rows = localize(
            model, model_folder, examples, given, found, boxed_videos, stores
        )

    kept = [own for own in examples if (own.recipe.id, own.recipe.language) in scored]
    doubtful = _link(model, kept, not finds_mentions, _CURVE_THRESHOLD)
    files = {
        "gold_mentions": [own.recipe for own in given],
        "predictions": predicted,
        "low_threshold": [own.recipe for own in doubtful],
    }
    for name, recipes in files.items():
        own = (with_ingredients(r) for r in recipes if (r.id, r.language) in scored)
        write_jsonl(own, out / f"{name}.jsonl")
    ANSWERS.write_rows(out / "boxes.parquet", rows)


def _link(
    model: JointModel, examples: Sequence[Example], given: bool, threshold: float | None = None
) -> list[Linked]:
    return list(progress(link_recipes(model, examples, given, threshold), "Linking", len(examples)))
