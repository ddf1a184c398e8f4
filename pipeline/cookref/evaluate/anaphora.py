"""All the figures of one set of predicted links."""

from collections.abc import Iterable, Sequence
from typing import Any, get_args

from cookref.evaluate.intervals import Fractions, interval, paired
from cookref.evaluate.links import (
    FAR_STEPS,
    Counts,
    Filter,
    Pair,
    count_links,
    count_mentions,
    links_of,
    pair_up,
)
from cookref.evaluate.same_foods import count_same_foods
from cookref.recipe.records import Recipe, Relation

_PAPER_MAX_WORDS = 4
_SUBSETS: dict[str, Filter] = {
    "nominal": lambda link: link.kind != "zero",  # As in the papers, with pronouns.
    "zero": lambda link: link.kind == "zero",
    "pronoun": lambda link: link.kind == "pronoun",
    "to_mention": lambda link: link.antecedent.what != "step",
    "to_step": lambda link: link.antecedent.what == "step",
    "authors_protocol": lambda link: link.words <= _PAPER_MAX_WORDS,
}


def by_language(pairs: Iterable[Pair]) -> dict[str, list[Pair]]:
    groups: dict[str, list[Pair]] = {}
    for pair in pairs:
        groups.setdefault(str(pair[0].language), []).append(pair)
    return dict(sorted(groups.items()))


def link_scores(pairs: Sequence[Pair]) -> dict[str, Any]:
    return {
        "all": _figures(count_links(pairs)) | {"interval": interval(_fractions(pairs))},
        "same_foods": _figures(count_same_foods(pairs)),
        **{name: _figures(count_links(pairs, keep)) for name, keep in _SUBSETS.items()},
        "by_distance": f1_by_distance(pairs),
        "mentions": _figures(count_mentions(pairs)),
        "relations": relation_scores(pairs),
    }


def comparison(
    gold: Sequence[Recipe], ours: Sequence[Recipe], theirs: Sequence[Recipe]
) -> dict[str, Any]:
    """A paired test of two runs' F1, per language."""
    first, second = (by_language(pair_up(gold, predicted)) for predicted in (ours, theirs))
    return {
        language: paired(_fractions(pairs), _fractions(second[language]))
        for language, pairs in first.items()
    }


def relation_scores(pairs: Sequence[Pair]) -> dict[str, Any]:
    """Macro F1 of the names of correct links between two mentions.

    The trivial rule calls a link to a step bridging, and any other by the commonest name.
    """
    named = []
    for gold, predicted in pairs:
        said = {link: link.relation for link in links_of(predicted, gold)}
        own = (link for link in links_of(gold) if link in said and link.antecedent.what != "step")
        named += [(link.relation, said[link]) for link in own if link.relation]
    f1, trivial_f1 = (
        _f1_by_name(own) for own in (named, [(name, "near_identity") for name, _ in named])
    )
    return {
        "links": len(named),
        "macro_f1": round(sum(f1.values()) / len(f1), 2),
        "trivial_rule_macro_f1": round(sum(trivial_f1.values()) / len(f1), 2),
        "f1": f1,
    }


def f1_by_distance(pairs: Sequence[Pair]) -> list[dict[str, Any]]:
    """By the number of steps from anaphor to antecedent; the last row holds all further ones."""
    return [
        {"steps": n} | _figures(count_links(pairs, _at_distance(n)))
        for n in range(1, FAR_STEPS + 1)
    ]


def precision_recall(pairs: Sequence[Pair]) -> list[dict[str, float]]:
    """A point per threshold, from predictions that were made with a low one."""
    points = []
    for threshold in (step / 20 for step in range(1, 20)):
        counts = count_links(pairs, _above(threshold))
        points.append(
            {"threshold": threshold, "precision": counts.precision, "recall": counts.recall}
        )
    return points


def _f1_by_name(named: Sequence[tuple[str, str | None]]) -> dict[str, float]:
    gold, said = [name for name, _ in named], [name for _, name in named]
    return {
        n: Counts(named.count((n, n)), said.count(n), gold.count(n)).f1 for n in get_args(Relation)
    }


def _at_distance(steps: int) -> Filter:
    return lambda link: min(link.distance, FAR_STEPS) == steps


def _above(threshold: float) -> Filter:
    return lambda link: link.score is None or link.score > threshold


def _fractions(pairs: Sequence[Pair]) -> Fractions:
    return [count_links([pair]).f1_fraction for pair in pairs]


def _figures(counts: Counts) -> dict[str, Any]:
    return counts.figures() | {"gold": counts.gold}
