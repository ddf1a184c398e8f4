"""Mentions and actions as a pandas table."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from cookref.recipe.flow import Flow
from cookref.recipe.records import Action, Recipe

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = (
    "recipe", "step", "id", "kind", "phrase", "start", "end", "antecedent", "antecedent_step",
    "relation", "score", "ingredients", "time_seconds", "xyxy", "action", "verb", "inputs",
    "antecedent_action", "is_food", "entries", "box_score", "track",
)  # fmt: skip
_Row = dict[str, object]


def to_table(recipes: Iterable[Recipe]) -> "pd.DataFrame":
    """A row per link, one for each mention without any, and one for each action with no mention."""
    import pandas as pd

    rows = [[row.get(column) for column in _COLUMNS] for recipe in recipes for row in _rows(recipe)]
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype({"antecedent_step": "Int64"})


def _rows(recipe: Recipe) -> Iterator[_Row]:
    flow = Flow(recipe)
    for number, step in enumerate(recipe.steps):
        place: _Row = {"recipe": recipe.id, "step": number}
        for m in step.mentions:
            own = place | {"id": m.id, "kind": m.kind, "phrase": flow.phrase(m)}
            own |= {"start": m.start, "end": m.end, "ingredients": m.ingredients}
            own |= {"is_food": m.is_food, "entries": m.entries}
            if m.box:
                own |= {"time_seconds": m.box.time_seconds, "xyxy": m.box.xyxy}
                own |= {"box_score": m.box.score, "track": m.track}
            if m.action:
                own |= _of_action(flow.action[m.action], flow)
            links: list[_Row] = [
                {
                    "antecedent": link.mention,
                    "antecedent_step": flow.source_step(link),
                    "antecedent_action": flow.source_action(link),
                    "relation": link.relation,
                    "score": link.score,
                }
                for link in m.antecedents
            ]
            yield from (own | link for link in links or [{}])
        for action in step.actions:
            if not flow.mentions_of[action.id]:
                own = place | {"id": action.id, "kind": "action", "phrase": flow.verb(action)}
                own |= {"start": action.verb[0], "end": action.verb[1], "entries": ()}
                yield own | {"ingredients": action.ingredients} | _of_action(action, flow)


def _of_action(action: Action, flow: Flow) -> _Row:
    return {"action": action.id, "verb": flow.verb(action), "inputs": action.inputs}
