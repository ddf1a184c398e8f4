"""A run's scores: all of them in detail, and the few that are read as a diff."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cookref.corpus.conventions import FILMED
from cookref.corpus.corpus import Corpus
from cookref.corpus.scored_boxes import GoldBox
from cookref.corpus.selection import box_lists
from cookref.evaluate.actions import action_scores
from cookref.evaluate.anaphora import by_language, link_scores
from cookref.evaluate.box_scores import box_scores, read_answers
from cookref.evaluate.links import Pair, pair_up
from cookref.recipe.records import Recipe
from cookref.store.predictions import read_jsonl

_HEADLINES = ("edge_f1", "long_edge_f1", "ingredient_f1", "link_f1")
_SPEECH_HEADLINES = ("instruction_f1", "unnamed_objects_traced", "placed")
# Of each headline, the method and its measure.
BOX_HEADLINES = {
    "end_to_end": ("model_predicted_mentions", "end_to_end"),
    "accuracy": ("model", "accuracy"),
    "accuracy_de": ("model_de", "accuracy"),
    "accuracy_tr": ("model_tr", "accuracy"),
    "foreign_shown": ("model_foreign_phrase", "shown"),
}


def anaphora_details(
    gold: Sequence[Recipe], corpus: Corpus, predictions: Path, finds_mentions: bool
) -> dict[str, Any]:
    files = {"gold_mentions": "gold_mentions"} | (
        {"predicted_mentions": "predictions"} if finds_mentions else {}
    )
    details: dict[str, Any] = {}
    for name, file in files.items():
        every = pair_up(gold, read_jsonl(predictions / f"{file}.jsonl"))
        for language, pairs in by_language(filmed(every, corpus)).items():
            details.setdefault(language, {"split": corpus.splits[pairs[0][0].id]})[name] = (
                link_scores(pairs)
            )
    return details


def filmed(pairs: Sequence[Pair], corpus: Corpus) -> list[Pair]:
    return [pair for pair in pairs if corpus.conventions[pair[0].id] in FILMED]


def action_details(pairs: Sequence[Pair], corpus: Corpus) -> dict[str, Any]:
    """By corpus and language, for each corpus that labels more than one verb a step."""
    details: dict[str, Any] = {}
    conventions = {corpus.conventions[gold.id] for gold, _ in pairs}
    for convention in sorted(conventions - {"steps", "spoken_steps"}):
        own = (pair for pair in pairs if corpus.conventions[pair[0].id] == convention)
        details[convention] = {
            language: {"split": corpus.splits[part[0][0].id]} | action_scores(part, convention)
            for language, part in by_language(own).items()
        }
    return details


def localization_details(
    boxes: Sequence[GoldBox], corpus: Corpus, split: str, predictions: Path
) -> dict[str, Any]:
    kinds = {
        (r.id, m.id): str(m.kind)
        for r in corpus.recipes
        if r.language == "en"
        for _, m in r.mentions()
    }
    answers = read_answers(predictions / "boxes.parquet")
    return {
        name: box_scores(own, kinds, answers)
        for name, own in box_lists(boxes, corpus, split).items()
        if own
    }


def headlines(details: dict[str, Any]) -> dict[str, Any]:
    split, anaphora = details["data"]["split"], {}
    for language, own in details["anaphora"].items():
        figures = {"f1_gold_mentions": own["gold_mentions"]["all"]["f1"]}
        if predicted := own.get("predicted_mentions"):
            parts = {
                "f1": "all",
                "f1_nominal": "nominal",
                "f1_zero": "zero",
                "mention_f1": "mentions",
            }
            figures = {name: predicted[part]["f1"] for name, part in parts.items()} | figures
        anaphora[language] = figures | ({} if own["split"] == split else {"split": own["split"]})
    metrics = {"data": details["data"], "anaphora": anaphora}
    for convention, languages in details["actions"].items():
        metrics[convention] = {
            language: {
                name: figure
                for name, figure in own.items()
                if name in _HEADLINES or (name == "split" and figure != split)
            }
            for language, own in languages.items()
        }
    if speech := details.get("speech"):
        metrics["speech"] = {name: speech[name] for name in _SPEECH_HEADLINES}
    boxes = details["localization"].get(split, {"boxes": 0})
    methods = boxes.get("methods", {})
    figures = {
        name: methods[method][measure]
        for name, (method, measure) in BOX_HEADLINES.items()
        if method in methods
    }
    unmeasured = dict.fromkeys(("end_to_end", "accuracy"), "not measured")
    return metrics | {"localization": unmeasured | figures | {"boxes": boxes["boxes"]}}


def box_table(scores: dict[str, Any]) -> str:
    """Every method on one list of boxes, for the terminal."""
    columns = "end_to_end", "shown", "both_right", "accuracy", "nominal", "pronoun", "zero"
    rows = {"": dict(zip(columns, columns, strict=True))} | scores.get("methods", {})
    lines = [
        f"{method:30}" + "".join(f"{own[column]:>12}" for column in columns)
        for method, own in rows.items()
    ]
    return "\n".join(lines)
