"""Recipe flow graphs, English and German: CoNLL-U files whose heads say where each thing flows."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from cookref.corpus.phrases import kind_of
from cookref.corpus.tokens import Tokens
from cookref.errors import CookrefError
from cookref.recipe.records import Action, Antecedent, Mention, Recipe

_VERBS = ("Ac", "Kochschritt")
# A German intermediate product may be a dough or an oven.
_IS_FOOD = {"F": True, "Zutat": True, "T": False, "Geraet": False, "Zwischenprodukt": None}
_OBJECT = ("t", "Input", "Nullanapher")
# The English phrases lack their determiners, amounts and adjectives. These are CLAWS tags.
_BEFORE_A_NOUN = ("AT", "APP", "D", "J", "M", "NNU", "VVN")


@dataclass(slots=True)
class _Node:
    last: int
    tag: str
    heads: dict[int, str] = field(default_factory=dict)  # With their labels.


def read_flow_graphs(text: str, path: PurePosixPath) -> Iterator[Recipe]:
    language = "de" if "Kochschritt" in text else "en"
    line = 1
    for number, block in enumerate(text.strip().split("\n\n")):
        try:
            graph = _Graph([row.split("\t") for row in block.strip().split("\n")], language)
        except (ValueError, IndexError, SyntaxError, TypeError):
            raise CookrefError(
                f"{path}:{line}: this block is no recipe flow graph. Give the corpus unchanged."
            ) from None
        if path.stem == "train":
            graph.repair()
        yield graph.recipe(f"flow-{language}-{path.stem}-{number}")
        line += block.count("\n") + 2


class _Graph:
    def __init__(self, rows: list[list[str]], language: str) -> None:
        self._language, self._parts_of_speech = language, [row[3] for row in rows]
        stops = [at for at, row in enumerate(rows) if row[1] in ".!" and row[4][0] in "OL"]
        self._tokens = Tokens([row[1] for row in rows], stops)
        self._nodes: dict[int, _Node] = {}  # By first token.
        for at, row in enumerate(rows):
            if row[4][:2] in ("I-", "L-") and self._nodes:
                next(reversed(self._nodes.values())).last = at
                continue
            further = ast.literal_eval(row[8]) if row[8] != "_" else []
            heads = {int(head) - 1: label for head, label in [(row[6], row[7]), *further]}
            self._nodes[at] = _Node(at, row[4][2:], heads)

    def repair(self) -> None:
        """The German graphs leave a recipe's last verb untagged, and tag attributive participles.

        Only the training split is mended. The others are scored as they were published.
        """
        heads = {head for node in self._nodes.values() for head in node.heads}
        for at, node in self._nodes.items() if self._language == "de" else ():
            if not node.tag and at in heads and self._parts_of_speech[at].startswith("VV"):
                node.tag = "Kochschritt"
            elif node.tag == "Kochschritt" and self._parts_of_speech[node.last] == "ADJA":
                node.tag = ""

    def recipe(self, id: str) -> Recipe:
        verbs = {at for at, node in self._nodes.items() if node.tag in _VERBS}
        # A verb whose paths lead only to earlier verbs is a description.
        actions = sorted(at for at in verbs if max(self._reached(at, verbs), default=at) >= at)
        takers = {at: self._reached(at, actions) for at in actions}
        records = [
            (
                self._tokens.step_of(at),
                Action(
                    f"a{at}",
                    self._tokens.span(at, self._nodes[at].last),
                    tuple(
                        f"a{source}" for source in actions if at in takers[source] and source < at
                    ),
                ),
            )
            for at in actions
        ]
        return self._tokens.recipe(id, self._language, self._mentions(actions), records)

    def _mentions(self, actions: list[int]) -> Iterator[tuple[int, Mention]]:
        things = [at for at, node in self._nodes.items() if node.tag in _IS_FOOD]
        made = {at: self._reached(at, {*actions, *things}) for at in actions}
        with_object, free_from = set(), 0
        for at in things:
            node, step = self._nodes[at], self._tokens.step_of(at)
            owners = [a for a in self._reached(at, actions) if self._tokens.step_of(a) == step]
            owner = min(owners, key=lambda action: abs(action - at), default=None)
            with_object |= {head for head, label in node.heads.items() if label in _OBJECT}
            start, end = self._tokens.span(self._widened(at, free_from, actions), node.last)
            free_from = node.last + 1
            kind = kind_of(self._tokens.texts[step][start:end], self._language)
            sources = [a for a in actions if at in made[a] and a < (at if owner is None else owner)]
            yield (
                step,
                Mention(
                    f"m{at}",
                    kind,
                    start,
                    end,
                    self._links(sources),
                    _IS_FOOD[node.tag] if kind == "nominal" else None,
                    action=None if owner is None else f"a{owner}",
                ),
            )
        for at in set(actions) - with_object:
            if sources := [
                a for a in actions if a < at and self._nodes[a].heads.get(at) in _OBJECT
            ]:
                span = self._tokens.span(at, self._nodes[at].last)
                zero = Mention(f"z{at}", "zero", *span, self._links(sources), action=f"a{at}")
                yield self._tokens.step_of(at), zero

    def _widened(self, first: int, free_from: int, actions: list[int]) -> int:
        while (
            self._language == "en"
            and first > free_from
            and first - 1 not in actions
            and self._parts_of_speech[first - 1].startswith(_BEFORE_A_NOUN)
        ):
            first -= 1
        return first

    def _links(self, actions: list[int]) -> tuple[Antecedent, ...]:
        return tuple(Antecedent(step=self._tokens.step_of(at), action=f"a{at}") for at in actions)

    def _reached(self, start: int, ends: Collection[int]) -> set[int]:
        """The first of `ends` on each path."""
        seen, waiting = {start}, list(self._nodes[start].heads)
        while waiting:
            if (at := waiting.pop()) not in seen and at in self._nodes:
                seen.add(at)
                waiting += () if at in ends else self._nodes[at].heads
        return {at for at in seen - {start} if at in ends}
