"""A corpus as Parquet tables."""

from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa

from cookref.corpus.corpus import Corpus
from cookref.recipe.records import Antecedent, Mention, Recipe, Segment, Step
from cookref.store.tables import Table

_TEXT, _INT, _SECONDS = pa.string(), pa.int32(), pa.float64()
_RECIPE = {"video_id": _TEXT, "language": _TEXT}
STEPS = Table(
    "steps",
    _RECIPE
    | {"step": _INT, "text": _TEXT, "start_seconds": _SECONDS, "end_seconds": _SECONDS}
    | {"verb": pa.list_(_INT)},
)
MENTIONS = Table(
    "mentions",
    _RECIPE
    | {"step": _INT, "id": _TEXT, "kind": _TEXT, "start": _INT, "end": _INT}
    | {"is_food": pa.bool_()},
)
LINKS = Table(
    "links", _RECIPE | {"anaphor": _TEXT, "mention": _TEXT, "step": _INT, "relation": _TEXT}
)
SPLITS = Table("splits", {"video_id": _TEXT, "split": _TEXT})


def write_corpus(corpus: Corpus, folder: Path) -> None:
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for recipe in corpus.recipes:
        key = {"video_id": recipe.id, "language": recipe.language}
        for number, step in enumerate(recipe.steps):
            times = asdict(step.segment) if step.segment else dict.fromkeys(STEPS.columns)
            rows["steps"].append(
                times | key | {"step": number, "text": step.text, "verb": step.verb}
            )
        for number, mention in recipe.mentions():
            rows["mentions"].append(key | asdict(mention) | {"step": number})
            rows["links"] += [
                key | asdict(a) | {"anaphor": mention.id} for a in mention.antecedents
            ]
    rows["splits"] = [{"video_id": v, "split": split} for v, split in corpus.splits.items()]
    for table in (STEPS, MENTIONS, LINKS, SPLITS):
        table.write_rows(folder / f"{table.name}.parquet", rows[table.name])


def read_corpus(folder: Path) -> Corpus:
    def rows(table: Table) -> list[tuple[Any, ...]]:
        columns = table.read(folder / f"{table.name}.parquet").to_pydict()
        return list(zip(*columns.values(), strict=True))

    links, mentions, steps = defaultdict(list), defaultdict(list), defaultdict(list)
    for video_id, language, anaphor, *link in rows(LINKS):
        links[video_id, language, anaphor].append(Antecedent(*link))
    for video_id, language, step, id, kind, start, end, is_food in rows(MENTIONS):
        mention = Mention(id, kind, start, end, tuple(links[video_id, language, id]), is_food)
        mentions[video_id, language, step].append(mention)
    for video_id, language, step, text, start, end, verb in rows(STEPS):
        segment = None if start is None else Segment(start, end)
        own = tuple(mentions[video_id, language, step])
        steps[video_id, language].append(Step(text, own, segment, tuple(verb) if verb else None))
    recipes = (Recipe(id, tuple(own), language) for (id, language), own in steps.items())
    return Corpus(tuple(recipes), dict(rows(SPLITS)))
