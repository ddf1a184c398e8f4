"""The layout of a recipe's flow graph: ingredients on the left, actions down the middle."""

from dataclasses import dataclass

from cookref.export.action_graph import action_graph
from cookref.export.labels import shortened
from cookref.recipe.records import Recipe

_ROW, _GAP = 26, 14
_INGREDIENT_RIGHT, _ACTION_LEFT, _ACTION_RIGHT = 140, 172, 292


@dataclass(frozen=True, slots=True)
class Node:
    label: str
    kind: str  # "ingredient", "action" or "dish"
    x: int
    y: int  # Of its middle.
    width: int
    action: str | None = None


@dataclass(frozen=True, slots=True)
class FlowGraph:
    nodes: list[Node]
    edges: list[str]  # SVG paths.
    height: int


def flow_graph(recipe: Recipe) -> FlowGraph:
    vertices = action_graph(recipe)
    nodes, edges, middles, top = [], [], [], _GAP
    width = _ACTION_RIGHT - _ACTION_LEFT
    for number, vertex in enumerate(vertices):
        height = _ROW * max(len(vertex.foods), 1)
        middle = top + height // 2
        middles.append(middle)
        for row, food in enumerate(vertex.foods.values()):
            y = top + row * _ROW + _ROW // 2
            nodes.append(Node(shortened(food, 20), "ingredient", 2, y, _INGREDIENT_RIGHT - 2))
            edges.append(f"M{_INGREDIENT_RIGHT} {y}C155 {y} 150 {middle} {_ACTION_LEFT} {middle}")
        label = shortened(f"{vertex.step + 1}. {vertex.verb}", 17)
        nodes.append(Node(label, "action", _ACTION_LEFT, middle, width, vertex.action))
        edges += [_between(middles[source], middle, number - source) for source in vertex.inputs]
        top += height + _GAP
    dish = shortened(recipe.title or "the dish", 17)
    nodes.append(Node(dish, "dish", _ACTION_LEFT, top + _ROW // 2, width))
    edges += [_between(middle, top + _ROW // 2, 1) for middle in middles[-1:]]
    return FlowGraph(nodes, edges, top + _ROW + _GAP)


def _between(start: int, end: int, distance: int) -> str:
    if distance == 1:
        return f"M{(_ACTION_LEFT + _ACTION_RIGHT) // 2} {start + 11}V{end - 11}"
    bulge = _ACTION_RIGHT + min(16 + 12 * distance, 85)
    return f"M{_ACTION_RIGHT} {start + 4}C{bulge} {start} {bulge} {end} {_ACTION_RIGHT} {end - 4}"
