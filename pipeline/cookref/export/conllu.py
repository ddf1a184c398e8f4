"""CoNLL-U in CorefUD's conventions.

Coreferent mentions share an entity. Every other link is a `Bridge` that carries its relation's
name. A step that is an antecedent is a mention of an event. There is no syntactic parse.
"""

from collections import defaultdict
from itertools import pairwise

import regex

from cookref.recipe.flow import Flow
from cookref.recipe.records import Recipe, Step
from cookref.runtime.progress import printable


def to_conllu(recipe: Recipe, document: int) -> str:
    """`document` numbers the recipe within its file, where ids must be unique."""
    entity, bridges = _entities(recipe, f"d{document}.e")
    name = "_".join(printable(recipe.id).split())
    lines = [f"# newdoc id = {name}", "# global.Entity = eid-etype-head-other"]
    for number, step in enumerate(recipe.steps):
        if step.text.strip():
            lines += [
                f"# sent_id = d{document}-{number}",
                f"# text = {' '.join(printable(step.text).split())}",
            ]
            lines += [*_rows(step, f"step {number}", entity, bridges), ""]
    return "\n".join(lines) + "\n"


def _entities(recipe: Recipe, prefix: str) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The entity of each mention and of each step that is referred to, and each one's bridges."""
    flow = Flow(recipe)
    entity: dict[str, str] = {}
    bridges: dict[str, list[str]] = defaultdict(list)
    for step, mention in recipe.mentions():
        links = [
            link
            for link in mention.antecedents
            if link.mention in entity or flow.source_step(link) < step
        ]
        if len(links) == 1 and links[0].relation == "coreference" and links[0].mention:
            entity[mention.id] = entity[links[0].mention]
            continue
        own = entity[mention.id] = f"{prefix}{len(entity) + 1}"
        for link in links:
            source = entity.setdefault(
                link.mention or f"step {link.step}", f"{prefix}{len(entity) + 1}"
            )
            bridges[mention.id].append(f"{source}<{own}:{link.relation or 'bridging'}")
    return entity, bridges


def _rows(
    step: Step, step_key: str, entity: dict[str, str], bridges: dict[str, list[str]]
) -> list[str]:
    text = printable(step.text)
    cuts = {edge for mention in step.mentions for edge in (mention.start, mention.end)}
    cuts |= {edge for word in regex.finditer(r"\w+(?:[-'.]\w+)*|\S", text) for edge in word.span()}
    tokens = [(start, end) for start, end in pairwise(sorted(cuts)) if text[start:end].strip()]
    # A node is (token, 0), or (token, n) for the nth empty node after that token.
    extents = [((0, 0), (len(tokens) - 1, 0), step_key, "event")] if step_key in entity else []
    nodes = [(index, 0) for index in range(len(tokens))]
    for mention in step.mentions:
        inside = [
            i
            for i, (start, end) in enumerate(tokens)
            if mention.start <= start and end <= mention.end
        ]
        first, last = (inside[0], 0), (inside[-1], 0)
        if mention.kind == "zero":
            first = last = inside[0], sum(token == inside[0] for token, _ in nodes)
            nodes.append(first)
        extents.append((first, last, mention.id, "object"))
    # Long mentions open first and close last.
    extents.sort(key=lambda extent: (extent[0], [-part for part in extent[1]]))
    rows = []
    for node in sorted(nodes):
        token, empty = node
        starting = [(key, kind, last) for first, last, key, kind in extents if first == node]
        marks = [
            f"{entity[key]})" for first, last, key, _ in reversed(extents) if first != last == node
        ]
        opening = [
            f"({entity[key]}-{kind}-1" + ")" * (last == node) for key, kind, last in starting
        ]
        misc = {
            "Bridge": ",".join(bridge for key, *_ in starting for bridge in bridges.get(key, ())),
            "Entity": "".join(opening + marks),
            "SpaceAfter": "No" * (not empty and bool(text[tokens[token][1] :][:1].strip())),
        }
        number = f"{token + 1}.{empty}" if empty else str(token + 1)
        form, needs = ("_", f"{token + 1}:obj") if empty else (text[slice(*tokens[token])], "_")
        notes = "|".join(f"{name}={value}" for name, value in misc.items() if value) or "_"
        rows.append("\t".join([number, form, *"______", needs, notes]))
    return rows
