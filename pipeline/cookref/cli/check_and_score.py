"""The work of `cookref check` and `cookref score`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cookref.corpus.audit import summary
from cookref.corpus.corpus import Corpus
from cookref.corpus.loading import load_corpus
from cookref.errors import CookrefError
from cookref.evaluate.anaphora import by_language, comparison, link_scores
from cookref.evaluate.evaluation import action_details, filmed
from cookref.evaluate.links import Pair, pair_up
from cookref.recipe.records import Recipe
from cookref.runtime.progress import printable
from cookref.store.predictions import read_jsonl


def check_corpus(sources: Sequence[Path]) -> bool:
    """Print every finding and the counts; return whether the corpus is clean."""
    corpus = load_corpus(sources)
    for finding in corpus.findings:
        print(printable(str(finding)))
    print(summary(corpus.findings) or "Nothing had to be repaired or dropped.")
    for name, counts in corpus.counts().items():
        print(f"{name}: " + ", ".join(f"{count:,} {what}" for what, count in counts.items()))
    return not corpus.findings


def score_predictions(
    gold: Path, predictions: Path, split: str | None, against: Path | None
) -> None:
    corpus, predicted = load_corpus([gold]), _read_predictions(predictions)
    matched = [own for own, said in pair_up(corpus.recipes, predicted) if said.steps]
    # A recipe left out of a predicted split counts as missed.
    parts = {(corpus.part_of(own), split or corpus.splits[own.id]) for own in matched}
    recipes = [
        own for own in corpus.recipes if (corpus.part_of(own), corpus.splits[own.id]) in parts
    ]
    if not recipes:
        raise CookrefError(
            f"{predictions}: nothing to score. Give predictions for recipes of {gold}."
        )
    scores = {
        language: {
            "recipes": len(pairs),
            "recipes_predicted": sum(bool(said.steps) for _, said in pairs),
        }
        | _scores(pairs, corpus)
        for language, pairs in by_language(pair_up(recipes, _among(predicted, recipes))).items()
    }
    if against:
        theirs = _among(_read_predictions(against), recipes)
        for language, test in comparison(recipes, _among(predicted, recipes), theirs).items():
            scores[language]["against"] = test
    print(json.dumps(scores, indent=1))


def _scores(pairs: Sequence[Pair], corpus: Corpus) -> dict[str, Any]:
    """Each corpus is scored on what it labels."""
    scores = link_scores(pairs) if filmed(pairs, corpus) else {}
    for languages in action_details(pairs, corpus).values():
        for own in languages.values():
            scores |= own
    return scores


def _read_predictions(path: Path) -> list[Recipe]:
    return (
        read_jsonl(path)
        if path.suffix in (".json", ".jsonl")
        else list(load_corpus([path]).recipes)
    )


def _among(predicted: Sequence[Recipe], gold: Sequence[Recipe]) -> list[Recipe]:
    keys = {(recipe.id, language) for recipe in gold for language in (recipe.language, None)}
    return [recipe for recipe in predicted if (recipe.id, recipe.language) in keys]
