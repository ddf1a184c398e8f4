"""The layout of a recipe's flow graph: ingredients on the left, steps down the middle."""

from dataclasses import dataclass

from cookref.recipe.flow import Flow
from cookref.recipe.records import Recipe

_ROW, _GAP = 26, 14
_INGREDIENT_RIGHT, _STEP_LEFT, _STEP_RIGHT = 140, 172, 292


@dataclass(frozen=True, slots=True)
class Node:
    label: str
    kind: str  # "ingredient", "step" or "dish"
    x: int
    y: int  # Of its middle.
    width: int


@dataclass(frozen=True, slots=True)
class FlowGraph:
    nodes: list[Node]
    edges: list[str]  # SVG paths.
    height: int


def flow_graph(recipe: Recipe) -> FlowGraph:
    flow = Flow(recipe)
    nodes, edges, middles, top = [], [], [], _GAP
    width = _STEP_RIGHT - _STEP_LEFT
    for number, step in enumerate(recipe.steps):
        foods = [step.phrase(m) for m in step.mentions if m.ingredients and not m.antecedents]
        height = _ROW * max(len(foods), 1)
        middle = top + height // 2
        middles.append(middle)
        for row, food in enumerate(foods):
            y = top + row * _ROW + _ROW // 2
            nodes.append(Node(_short(food, 20), "ingredient", 2, y, _INGREDIENT_RIGHT - 2))
            edges.append(f"M{_INGREDIENT_RIGHT} {y}C155 {y} 150 {middle} {_STEP_LEFT} {middle}")
        action = step.text[slice(*step.verb)] if step.verb else step.text
        nodes.append(Node(_short(f"{number + 1}. {action}", 17), "step", _STEP_LEFT, middle, width))
        sources = {flow.source_step(link) for m in step.mentions for link in m.antecedents}
        edges += [
            _between(middles[source], middle, number - source)
            for source in sorted(sources)
            if source < number
        ]
        top += height + _GAP
    nodes.append(
        Node(_short(recipe.title or "the dish", 17), "dish", _STEP_LEFT, top + _ROW // 2, width)
    )
    edges += [_between(middle, top + _ROW // 2, 1) for middle in middles[-1:]]
    return FlowGraph(nodes, edges, top + _ROW + _GAP)


def _between(start: int, end: int, distance: int) -> str:
    if distance == 1:
        return f"M{(_STEP_LEFT + _STEP_RIGHT) // 2} {start + 11}V{end - 11}"
    bulge = _STEP_RIGHT + min(16 + 12 * distance, 85)
    return f"M{_STEP_RIGHT} {start + 4}C{bulge} {start} {bulge} {end} {_STEP_RIGHT} {end - 4}"


def _short(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
