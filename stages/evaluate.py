"""Score the predictions, and write the metrics, the plots' data and the HTML report."""

import json
from collections.abc import Sequence

from cookref.corpus.params import DataParams
from cookref.corpus.scored_boxes import read_boxes
from cookref.corpus.selection import box_lists, scored_recipes
from cookref.corpus.spoken_steps import video_of
from cookref.corpus.store import read_corpus
from cookref.errors import CookrefError
from cookref.evaluate.anaphora import comparison, f1_by_distance, precision_recall
from cookref.evaluate.box_scores import read_answers
from cookref.evaluate.evaluation import (
    action_details,
    anaphora_details,
    box_table,
    filmed,
    headlines,
    localization_details,
)
from cookref.evaluate.links import pair_up
from cookref.evaluate.params import EvaluateParams
from cookref.evaluate.report import ScoredFrames, report_page, video_coverage
from cookref.evaluate.speech_scores import speech_details
from cookref.recipe.records import Recipe
from cookref.store.files import read_text, write_json, write_text
from cookref.store.predictions import read_jsonl
from cookref.store.shards import shards_in
from stages._stage import CORPUS, FEATURES, MODEL, PREDICTIONS, REPORTS, read_params, run, user_path


def main() -> None:
    params, corpus = read_params(EvaluateParams), read_corpus(CORPUS / "recipes")
    gold = scored_recipes(corpus, params.split)
    config = json.loads(read_text(MODEL / "config.json"))
    _refuse_seen(gold, config["trained_on"])
    name = json.loads(read_text(CORPUS / "summary.json"))["name"]
    frames = shards_in(FEATURES / "frames")
    predicted = read_jsonl(PREDICTIONS / "predictions.jsonl")
    boxes = read_boxes(FEATURES / "scored_boxes.parquet")
    every = pair_up(gold, predicted)
    # The written corpora label only some links, so those are compared only where there is no other.
    pairs = filmed(every, corpus) or every
    doubtful = pair_up(gold, read_jsonl(PREDICTIONS / "low_threshold.jsonl"))
    details = {
        "data": {
            "corpus": name,
            "split": params.split,
            "video_coverage": video_coverage(corpus.filmed().split(params.split), frames),
        },
        "anaphora": anaphora_details(
            gold, corpus, PREDICTIONS, config["model"]["mentions"] != "gold"
        ),
        "actions": action_details(every, corpus),
        "localization": localization_details(boxes, corpus, params.split, PREDICTIONS),
    }
    segments = read_params(DataParams).segments
    if speech := speech_details(every, corpus, user_path(segments) if segments else None):
        details["speech"] = speech
    if params.against:
        details["against"] = comparison(gold, predicted, read_jsonl(user_path(params.against)))
        print(f"F1 less that of {params.against}: {json.dumps(details['against'])}")
    write_json(REPORTS / "metrics.json", headlines(details))
    write_json(REPORTS / "details.json", details)
    write_json(
        REPORTS / "plots" / "precision_recall.json",
        precision_recall(filmed(doubtful, corpus) or doubtful),
    )
    write_json(REPORTS / "plots" / "distance.json", f1_by_distance(pairs))
    own_boxes = box_lists(boxes, corpus, params.split)[params.split]
    footage = ScoredFrames(own_boxes, read_answers(PREDICTIONS / "boxes.parquet"), frames)
    write_text(REPORTS / "report.html", report_page(details, every, corpus.conventions, footage))
    for which, scores in details["localization"].items():
        if "methods" in scores:
            print(f"Localization on the {scores['boxes']} {which} boxes of {name}:")
            print(box_table(scores))


def _refuse_seen(gold: Sequence[Recipe], trained_on: Sequence[str]) -> None:
    if seen := sorted({video_of(recipe.id) for recipe in gold} & set(map(video_of, trained_on))):
        raise CookrefError(
            f"The model was trained on {len(seen)} of the videos to be scored, such as {seen[0]}. "
            "Take them out of the scored split, or start from a model that has not seen them."
        )


if __name__ == "__main__":
    run(main)
