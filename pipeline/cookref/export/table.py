"""Mentions as a pandas table."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from cookref.recipe.flow import Flow
from cookref.recipe.records import Recipe

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = (
    "recipe", "step", "id", "kind", "phrase", "start", "end", "antecedent", "antecedent_step",
    "relation", "score", "ingredients", "time_seconds", "xyxy",
)  # fmt: skip


def to_table(recipes: Iterable[Recipe]) -> "pd.DataFrame":
    """A row per link, and one for each mention without any."""
    import pandas as pd

    rows = []
    for recipe in recipes:
        flow = Flow(recipe)
        for step, m in recipe.mentions():
            links: list[tuple[object, ...]] = [
                (a.mention, flow.source_step(a), a.relation, a.score) for a in m.antecedents
            ]
            box = (m.box.time_seconds, m.box.xyxy) if m.box else (None, None)
            own = recipe.id, step, m.id, m.kind, flow.phrase(m), m.start, m.end
            rows += [(*own, *link, m.ingredients, *box) for link in links or [(None,) * 4]]
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype({"antecedent_step": "Int64"})
