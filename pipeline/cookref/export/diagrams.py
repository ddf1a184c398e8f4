"""The graph of actions for Mermaid and for Graphviz. Several recipes share one diagram."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from cookref.export.action_graph import action_graph
from cookref.export.labels import shortened
from cookref.recipe.records import Recipe
from cookref.runtime.progress import printable

# All that Mermaid could take for syntax, Markdown or HTML. It finds "direction TB" even in quotes.
_NOT_PLAIN = regex.compile(r"[^\p{L}\p{M}\p{N} ,()]|(?<=^\d+)\)|(?<=direction) ")


@dataclass(frozen=True, slots=True)
class _Diagram:
    """Its ids are made here, so users' text is only ever in a label."""

    id: str
    title: str
    foods: dict[str, str]
    actions: dict[str, str]
    edges: list[tuple[str, str]]


def to_mermaid(recipes: Sequence[Recipe]) -> str:
    def quoted(label: str) -> str:
        return '"' + _NOT_PLAIN.sub(lambda mark: f"#{ord(mark[0])};", label) + '"'

    lines = ["flowchart TD"]
    for diagram in _diagrams(recipes):
        lines += [f"  subgraph {diagram.id}[{quoted(diagram.title)}]", "    direction TB"]
        lines += [f"    {id}([{quoted(label)}])" for id, label in diagram.foods.items()]
        lines += [f"    {id}[{quoted(label)}]" for id, label in diagram.actions.items()]
        lines += [*(f"    {source} --> {target}" for source, target in diagram.edges), "  end"]
    return "\n".join(lines) + "\n"


def to_dot(recipes: Sequence[Recipe]) -> str:
    def labelled(label: str) -> str:
        return 'label="' + regex.sub(r'["\\]', r"\\\g<0>", label).replace("&", "&amp;") + '"'

    lines = ["digraph {"]
    for diagram in _diagrams(recipes):
        lines += [f"  subgraph cluster_{diagram.id} {{", f"    {labelled(diagram.title)}"]
        lines += [f"    {id} [{labelled(label)}]" for id, label in diagram.foods.items()]
        lines += [f"    {id} [{labelled(own)}, shape=box]" for id, own in diagram.actions.items()]
        lines += [*(f"    {source} -> {target}" for source, target in diagram.edges), "  }"]
    return "\n".join([*lines, "}"]) + "\n"


def _diagrams(recipes: Sequence[Recipe]) -> Iterator[_Diagram]:
    for number, recipe in enumerate(recipes):
        name = f"r{number}"
        diagram = _Diagram(name, _label(recipe.title or recipe.id), {}, {}, [])
        food_ids: dict[int | str, str] = {}
        for position, vertex in enumerate(action_graph(recipe)):
            own = f"{name}a{position}"
            diagram.actions[own] = f"{_label(vertex.verb)} (step {vertex.step + 1})"
            for key, food in vertex.foods.items():
                source = food_ids.setdefault(key, f"{name}f{len(food_ids)}")
                diagram.foods[source] = _label(food)
                diagram.edges.append((source, own))
            diagram.edges.extend((f"{name}a{source}", own) for source in vertex.inputs)
        yield diagram


def _label(text: str) -> str:
    return shortened(" ".join(printable(text).split()), 60) or "?"
