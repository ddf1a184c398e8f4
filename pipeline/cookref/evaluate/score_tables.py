"""The report's tables of scores. A figure that has no wording here is shown by its own name."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from cookref.corpus.conventions import FILMED, Convention
from cookref.evaluate.actions import count_edges
from cookref.evaluate.anaphora import by_language
from cookref.evaluate.evaluation import BOX_HEADLINES, headlines
from cookref.evaluate.links import Pair, count_links
from cookref.evaluate.published import BEST, Published
from cookref.evaluate.rule_baselines import each_feeds_the_next, nearest_alike

LANGUAGES = {"en": "English", "de": "German", "tr": "Turkish"}
_WORDING = {
    "anaphora": "Links",
    "localization": "Boxes",
    "actions": "Actions",
    "flow_graphs": "Actions in the flow graphs",
    "risec": "Unspoken objects in RISeC",
    "reciperef": "Ingredients in RecipeRef",
    "model_labelled": "Actions in the model-labelled recipes",
    "narrated": "Actions in the model-written narration",
    "speech": "What cooks say",
    "instruction_f1": "F1 of sentences that instruct",
    "unnamed_objects_traced": "Unnamed objects traced to their food",
    "placed": "Written steps placed in their segment",
    "f1": "Link F1",
    "f1_nominal": "Link F1, spoken anaphors",
    "f1_zero": "Link F1, zero anaphors",
    "f1_gold_mentions": "Link F1, given gold mentions",
    "model": "cookref, given gold mentions",
    "model_predicted_mentions": "cookref, predicted mentions",
    "model_de": "cookref, German, given gold mentions",
    "model_tr": "cookref, Turkish, given gold mentions",
    "model_without_anaphora": "cookref without anaphora",
    "model_asked_for_food": 'Control: every phrase is "food"',
    "model_foreign_phrase": "Control: another recipe's phrase",
    "end_to_end": "Shown and right, predicted mentions",
    "foreign_shown": "Shown for another recipe's phrase",
    "accuracy_de": "Accuracy, German",
    "accuracy_tr": "Accuracy, Turkish",
    "boxes": "Boxes scored",
    "dvsa": "DVSA",
    "find2find": "Find2Find's localizer",
}
_LINK_RULE = (
    "The baseline is given the gold mentions. It links a noun phrase to the last one that ends in "
    "the same word, and other anaphors to the first mention of the step before. The papers' best "
    "figures are from their own test sets of YouCook2 steps."
)
_EDGE_RULE = "The baseline is given the gold verbs, and feeds each action to the next."
_BOX_NOTE = (
    "A box is right above 0.5 IoU. Accuracy is given the gold mentions, as is the baseline, "
    "which is the best one that needs no training. "
    "Find2Find's figures are from its own frames, which are not public."
)
_UNTRAINED = ("central_box", "untrained_detector", "untrained_detector_with_prior")
_BOX_INTERVALS = {"end_to_end": "end_to_end_interval", "accuracy": "interval"}
Details = Mapping[str, Any]


class Row(NamedTuple):
    measure: str
    score: Any  # A percentage, a count, or words such as "not measured".
    interval: Sequence[float] | None = None
    baseline: float | None = None
    published: Published | None = None


class ScoreTable(NamedTuple):
    title: str
    note: str
    groups: dict[str, list[Row]]  # By language, or under "".


def headline_tables(
    details: dict[str, Any], pairs: Sequence[Pair], conventions: Mapping[str, Convention]
) -> list[ScoreTable]:
    """All of metrics.json, in its order."""
    tables = []
    for name, figures in headlines(details).items():
        if name == "anaphora":
            filmed = [pair for pair in pairs if conventions[pair[0].id] in FILMED]
            tables.append(_links(figures, details[name], by_language(filmed)))
        elif name in details.get("actions", {}):
            own = [pair for pair in pairs if conventions[pair[0].id] == name]
            tables.append(_actions(name, figures, details["actions"][name], by_language(own)))
        elif name == "localization":
            tables.append(_boxes(figures, _box_scores(details).get("methods", {})))
        elif name != "data":
            tables.append(
                ScoreTable(_worded(name), "", {"": list(_rows(figures, details.get(name)))})
            )
    return [table for table in tables if any(table.groups.values())]


def further_tables(details: dict[str, Any]) -> list[ScoreTable]:
    """Every way to choose a box, and the sections that metrics.json leaves out."""
    boxes, shown = _box_scores(details), {"actions", *headlines(details)}
    methods = [
        Row(_worded(name), own["accuracy"], own["interval"], None, BEST.get((name, "en")))
        for name, own in boxes.get("methods", {}).items()
    ]
    rest = {name: own for name, own in boxes.items() if name not in ("methods", "boxes")}
    sections = {"Box accuracy by method": methods, "More on boxes": list(_rows(rest, rest))} | {
        _worded(name): list(_rows(own, own)) for name, own in details.items() if name not in shown
    }
    return [ScoreTable(title, "", {"": rows}) for title, rows in sections.items() if rows]


def _links(figures: Details, details: Details, pairs: Mapping[str, Sequence[Pair]]) -> ScoreTable:
    groups = {}
    for language, own in figures.items():
        rule = count_links((gold, nearest_alike(gold)) for gold, _ in pairs.get(language, ())).f1
        runs = {"f1": "predicted_mentions", "f1_gold_mentions": "gold_mentions"}
        groups[_group(language, own)] = [
            Row(
                _worded(name),
                score,
                details[language][runs[name]]["all"]["interval"] if name in runs else None,
                rule if name in runs else None,
                BEST.get((name, language)),
            )
            for name, score in own.items()
            if name != "split"
        ]
    return ScoreTable(_worded("anaphora"), _LINK_RULE, groups)


def _actions(
    corpus: str, figures: Details, details: Details, pairs: Mapping[str, Sequence[Pair]]
) -> ScoreTable:
    groups = {}
    for language, own in figures.items():
        ruled = [(gold, each_feeds_the_next(gold)) for gold, _ in pairs.get(language, ())]
        baselines = {
            name: count_edges(ruled, long=name != "edge_f1", unspoken=corpus == "risec").f1
            for name in ("edge_f1", "long_edge_f1")
        }
        groups[_group(language, own)] = [
            Row(_worded(name), score, _interval(name, details[language]), baselines.get(name))
            for name, score in own.items()
            if name != "split"
        ]
    return ScoreTable(_worded(corpus), _EDGE_RULE * (corpus != "reciperef"), groups)


def _boxes(figures: Details, methods: Details) -> ScoreTable:
    untrained = max((methods[m]["accuracy"] for m in _UNTRAINED if m in methods), default=None)
    rows = []
    for name, score in figures.items():
        method, measure = BOX_HEADLINES.get(name, ("", ""))
        if method in methods and measure in _BOX_INTERVALS:
            interval, published = methods[method][_BOX_INTERVALS[measure]], BEST.get((method, "en"))
            rows.append(Row(_worded(name), score, interval, untrained, published))
        else:
            rows.append(Row(_worded(name), score))
    return ScoreTable(_worded("localization"), _BOX_NOTE * bool(methods), {"": rows})


def _rows(figures: Any, details: Any, within: str = "") -> Iterator[Row]:
    """Figures of any shape. `details` has the same shape, and may have their intervals."""
    if not isinstance(figures, Mapping):
        yield Row(within, figures)
        return
    details = details if isinstance(details, Mapping) else {}
    for name, own in figures.items():
        measure = f"{within}: {_worded(name)}" if within else _worded(name)
        if isinstance(own, Mapping):
            yield from _rows(own, details.get(name), measure)
        elif not isinstance(own, list):
            yield Row(measure, own, _interval(name, details))


def _interval(name: str, details: Details) -> Sequence[float] | None:
    """`edge_f1` has `edge_interval`. A plain `interval` is that of the first figure beside it."""
    if isinstance(own := details.get(name), Mapping):
        return own.get("interval")
    if name == next(iter(details), None) and "interval" in details:
        return details["interval"]
    return details.get(f"{name.removesuffix('_f1')}_interval")


def _box_scores(details: Details) -> Details:
    return details.get("localization", {}).get(details["data"]["split"], {})


def _group(language: str, figures: Details) -> str:
    split = f", on {figures['split']}" if "split" in figures else ""
    return LANGUAGES.get(language, language) + split


def _worded(name: str) -> str:
    plain = name.replace("_", " ").capitalize().replace("f1", "F1")
    return _WORDING.get(name) or LANGUAGES.get(name, plain)
