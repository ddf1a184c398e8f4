"""A recipe as a graph: foods flow into actions, and actions into those that take them up."""

from dataclasses import dataclass, replace

from cookref.recipe.flow import Flow, with_one_action_a_step
from cookref.recipe.records import Recipe


@dataclass(frozen=True, slots=True)
class Vertex:
    action: str
    step: int
    verb: str
    foods: dict[int | str, str]  # Those that it brings in, by entry or else by mention id.
    inputs: list[int]  # The positions of earlier vertices.


def action_graph(recipe: Recipe) -> list[Vertex]:
    """In a recipe with no actions, each step stands for one."""
    if not any(recipe.actions()):
        steps = (replace(s, verb=s.verb or (0, len(s.text))) if s.text else s for s in recipe.steps)
        recipe = with_one_action_a_step(replace(recipe, steps=tuple(steps)))
    flow = Flow(recipe)
    vertices: list[Vertex] = []
    positions: dict[str, int] = {}
    for step, action in recipe.actions():
        foods: dict[int | str, str] = {}
        for m in flow.mentions_of[action.id]:
            foods.update((entry, recipe.ingredients[entry].phrase) for entry in m.entries)
            if m.kind == "nominal" and m.is_food is not False and not (m.antecedents or m.entries):
                foods[m.id] = flow.phrase(m)
        inputs = sorted({positions[id] for id in action.inputs if id in positions})
        positions[action.id] = len(vertices)
        vertices.append(Vertex(action.id, step, flow.verb(action), foods, inputs))
    return vertices
