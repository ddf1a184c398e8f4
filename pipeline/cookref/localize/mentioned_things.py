"""What a resolved recipe's links say of each mentioned thing."""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import NamedTuple

from cookref.recipe.flow import Flow
from cookref.recipe.records import Action, Mention, Recipe


class Thing(NamedTuple):
    """Mentions are given by their row: their place in the whole recipe."""

    is_food: bool
    is_named: bool  # By its own words, or by those of what it refers to.
    sources: list[int]  # The mentions that it is made of.
    is_in_vessel: bool  # A food whose action, or one that led to it, names what is no food.
    lineage: int  # A bit for each mention that is it, went into it, or has been mixed with it.

    def may_share_a_box(self, other: "Thing") -> bool:
        if not (self.is_named and other.is_named):
            return True
        return self.is_food == other.is_food and bool(self.lineage & other.lineage)


def things_of(recipe: Recipe) -> list[Thing]:
    """One for each mention, in order."""
    flow, rows = Flow(recipe), rows_of(recipe)
    things: dict[str, Thing] = {}
    mixed: dict[str | None, int] = {}  # The lineage of each action's result.
    in_vessels: set[str | None] = set()
    for _, action in recipe.actions():
        if any(map(_is_tool, flow.mentions_of[action.id])) or in_vessels & set(action.inputs):
            in_vessels.add(action.id)

    def describe(mention: Mention) -> Thing:
        links = mention.antecedents
        sources = [s.id for link in links for s in flow.sources(link) if s.id in things]
        # The result of "put the egg in a bowl" is the egg.
        sources = [id for id in sources if things[id].is_food] or sources
        is_nominal = mention.kind == "nominal"
        is_food = not _is_tool(mention) if is_nominal or not sources else things[sources[0]].is_food
        pasts = [mixed.get(flow.source_action(link), 0) for link in links if is_food]
        return Thing(
            is_food,
            is_nominal or any(things[id].is_named for id in sources),
            [rows[id] for id in sources],
            is_food and mention.action in in_vessels,
            _union([1 << rows[mention.id], *pasts, *(things[id].lineage for id in sources)]),
        )

    for own in flow.in_order():
        if isinstance(own, Action):
            brought = (things[m.id].lineage for m in flow.mentions_of[own.id] if m.id in things)
            mixed[own.id] = _union([*brought, *(mixed.get(id, 0) for id in own.inputs)])
        else:
            things[own.id] = describe(own)
    return [things[id] for id in rows]


def rows_of(recipe: Recipe) -> dict[str, int]:
    return {mention.id: row for row, (_, mention) in enumerate(recipe.mentions())}


def rows_by_step(recipe: Recipe) -> list[list[int]]:
    rows = rows_of(recipe)
    return [[rows[mention.id] for mention in step.mentions] for step in recipe.steps]


def _is_tool(mention: Mention) -> bool:
    return mention.kind == "nominal" and mention.is_food is False


def _union(lineages: Iterable[int]) -> int:
    return reduce(or_, lineages, 0)
