"""A corpus as Parquet tables."""

from collections import defaultdict
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from cookref.corpus.corpus import Corpus
from cookref.corpus.spoken_steps import Judgement
from cookref.recipe.flow import with_one_action_a_step
from cookref.recipe.records import Action, Antecedent, Ingredient, Mention, Recipe, Segment, Step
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
# The tables below, and so several actions in a step, are missing in a corpus stored by 0.1.
ACTIONS = Table(
    "actions",
    _RECIPE | {"step": _INT, "id": _TEXT, "verb": pa.list_(_INT), "inputs": pa.list_(_TEXT)},
)
ROLES = Table(
    "roles",
    _RECIPE
    | {"mention": _TEXT, "action": _TEXT, "entries": pa.list_(_INT)}
    | {"antecedent_actions": pa.list_(_TEXT)},
)
INGREDIENTS = Table("ingredients", _RECIPE | {"text": _TEXT, "span": pa.list_(_INT)})
CONVENTIONS = Table("conventions", {"video_id": _TEXT, "convention": _TEXT})
# A row for each step of a transcript. Missing in a corpus stored before 0.3.
JUDGEMENTS = Table("judgements", {"video_id": _TEXT, "instructs": pa.bool_(), "object": _TEXT})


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
            rows["roles"].append(
                key
                | {"mention": mention.id, "action": mention.action, "entries": mention.entries}
                | {"antecedent_actions": [link.action for link in mention.antecedents]}
            )
        rows["actions"] += [key | asdict(a) | {"step": number} for number, a in recipe.actions()]
        rows["ingredients"] += [key | asdict(entry) for entry in recipe.ingredients]
    rows["conventions"] = [{"video_id": v, "convention": c} for v, c in corpus.conventions.items()]
    rows["splits"] = [{"video_id": v, "split": split} for v, split in corpus.splits.items()]
    for video_id, judgements in corpus.judgements.items():
        rows["judgements"] += [{"video_id": video_id} | own._asdict() for own in judgements]
    tables = STEPS, MENTIONS, LINKS, SPLITS, ACTIONS, ROLES, INGREDIENTS, CONVENTIONS, JUDGEMENTS
    for table in tables:
        table.write_rows(folder / f"{table.name}.parquet", rows[table.name])


def read_corpus(folder: Path) -> Corpus:
    def rows(table: Table) -> list[tuple[Any, ...]]:
        columns = table.read(folder / f"{table.name}.parquet").to_pydict()
        return list(zip(*columns.values(), strict=True))

    links, mentions, actions, steps, entries = (defaultdict(list) for _ in range(5))
    splits, roles = dict(rows(SPLITS)), {}
    conventions: dict[str, Any] = dict.fromkeys(splits, "steps")
    if (folder / f"{CONVENTIONS.name}.parquet").exists():
        conventions = dict(rows(CONVENTIONS))
        roles = {row[:3]: row[3:] for row in rows(ROLES)}
        for video_id, language, step, id, verb, inputs in rows(ACTIONS):
            actions[video_id, language, step].append(Action(id, tuple(verb), tuple(inputs)))
        for video_id, language, text, span in rows(INGREDIENTS):
            entries[video_id, language].append(Ingredient(text, span=span and tuple(span)))
    for video_id, language, anaphor, *link in rows(LINKS):
        links[video_id, language, anaphor].append(Antecedent(*link))
    for video_id, language, step, id, kind, start, end, is_food in rows(MENTIONS):
        own = links[video_id, language, id]
        action, listed, results = roles.get((video_id, language, id), (None, (), [None] * len(own)))
        linked = tuple(replace(link, action=a) for link, a in zip(own, results, strict=True))
        mentions[video_id, language, step].append(
            Mention(id, kind, start, end, linked, is_food, action=action, entries=tuple(listed))
        )
    for video_id, language, step, text, start, end, verb in rows(STEPS):
        key, segment = (video_id, language, step), None if start is None else Segment(start, end)
        steps[video_id, language].append(
            Step(text, tuple(mentions[key]), segment, verb and tuple(verb), tuple(actions[key]))
        )
    recipes = (
        Recipe(id, tuple(own), language, None, tuple(entries[id, language]))
        for (id, language), own in steps.items()
    )
    judgements: dict[str, tuple[Judgement, ...]] = {}
    if (folder / f"{JUDGEMENTS.name}.parquet").exists():
        for video_id, *judgement in rows(JUDGEMENTS):
            judgements[video_id] = (*judgements.get(video_id, ()), Judgement(*judgement))
    return Corpus(tuple(map(with_one_action_a_step, recipes)), splits, conventions, (), judgements)
