"""All that can be picked on the page, as the page's script reads it.

A part's key is a letter and an id: `f` a food, `m` a mention, `a` an action, `s` a step's result.
`from` lists the parts that go into it, so following it backwards gives a food's whole way.
"""

from collections import defaultdict
from typing import Any

from cookref.export.action_graph import Vertex, action_graph
from cookref.export.labels import few, referents
from cookref.recipe.flow import Flow
from cookref.recipe.records import Antecedent, Mention, Recipe

_SURE_LINK, _SURE_BOX = 0.75, 0.5


class PageParts:
    def __init__(self, recipe: Recipe) -> None:
        self._flow = Flow(recipe)
        self.vertices = action_graph(recipe)
        self.foods = {f"f:{n}": entry.text for n, entry in enumerate(recipe.ingredients)}
        self._food_of: dict[int | str, str] = {}
        for vertex in self.vertices:
            for id, name in vertex.foods.items():
                key = f"f:{id}" if isinstance(id, int) else f"f::{name.casefold()}"
                self._food_of[id] = key
                if not recipe.ingredients:
                    self.foods.setdefault(key, name)

    def caption(self, vertex: Vertex) -> str:
        """The foods that an action brings in, or else what it names: one "Stir" is like another."""
        mentions = self._flow.mentions_of[vertex.action]
        named = (self._flow.phrase(m) for m in mentions if m.kind == "nominal")
        return ", ".join(dict.fromkeys(vertex.foods.values() or named))

    def by_key(self) -> dict[str, dict[str, Any]]:
        parts: dict[str, dict[str, Any]] = {
            key: {"name": name, "from": []} for key, name in self.foods.items()
        }
        for number, step in enumerate(self._flow.recipe.steps):
            parts |= {f"m:{m.id}": self._mention(m) | {"step": number} for m in step.mentions}
            segment = step.segment and [step.segment.start_seconds, step.segment.end_seconds]
            made_of = [*(f"m:{m.id}" for m in step.mentions), *(f"a:{a.id}" for a in step.actions)]
            parts[f"s:{number}"] = {"from": made_of, "step": number, "segment": segment}
        return parts | {f"a:{own.action}": self._action(own) for own in self.vertices}

    def edges(self) -> list[dict[str, Any]]:
        """An edge is unsure if links speak for it, and none of them is sure."""
        links = defaultdict(list)
        for mention in self._flow.mention.values():
            for link in mention.antecedents:
                links[self._flow.source_action(link), mention.action].append(link)
        ends = ((self.vertices[n].action, own.action) for own in self.vertices for n in own.inputs)
        return [
            {
                "from": f"a:{source}",
                "to": f"a:{target}",
                "unsure": bool(own := links[source, target]) and all(map(_is_unsure, own)),
            }
            for source, target in ends
        ]

    def _mention(self, mention: Mention) -> dict[str, Any]:
        flow = self._flow
        targets = [*map(_key, mention.antecedents), *(f"f:{n}" for n in mention.entries)]
        remarks = [*map(_certainty, mention.antecedents), None]
        boxes = {box.time_seconds: box for box in (*mention.track, mention.box) if box}
        return {
            "name": "∅" if mention.kind == "zero" else flow.phrase(mention),
            "kind": mention.kind,
            "refers": targets,
            "from": targets + ([self._food_of[mention.id]] if mention.id in self._food_of else []),
            "says": [
                [label, ", ".join(filter(None, [relation, remark]))]
                for (label, relation), remark in zip(
                    referents(mention, flow), remarks, strict=False
                )
            ],
            "holds": few(mention.ingredients) if mention.antecedents else "",
            "still": mention.box and mention.box.time_seconds,
            "track": [
                {"time": time, "xyxy": box.xyxy, "unsure": box.score < _SURE_BOX}
                for time, box in sorted(boxes.items())
            ],
        }

    def _action(self, vertex: Vertex) -> dict[str, Any]:
        inputs = [self.vertices[position] for position in vertex.inputs]
        targets = [f"a:{own.action}" for own in inputs]
        mentions = [f"m:{m.id}" for m in self._flow.mentions_of[vertex.action]]
        action = self._flow.action.get(vertex.action)
        return {
            "name": vertex.verb,
            "step": vertex.step,
            "refers": targets,
            "from": [*targets, *mentions, *(self._food_of[id] for id in vertex.foods)],
            "says": [[f'the result of "{own.verb}" (step {own.step + 1})', ""] for own in inputs],
            "holds": few(action.ingredients) if action else "",
        }


def classes(mention: Mention) -> list[str]:
    is_linked = bool(mention.antecedents or mention.entries)
    is_unsure = any(map(_is_unsure, mention.antecedents))
    return [mention.kind, *["linked"] * is_linked, *["unsure"] * is_unsure]


def _key(link: Antecedent) -> str:
    if link.mention:
        return f"m:{link.mention}"
    return f"a:{link.action}" if link.action else f"s:{link.step}"


def _is_unsure(link: Antecedent) -> bool:
    return link.score is not None and link.score < _SURE_LINK


def _certainty(link: Antecedent) -> str | None:
    return None if link.score is None else f"{'unsure: ' * _is_unsure(link)}{link.score:.0%}"
