"""CoNLL-U in CorefUD's conventions.

Coreferent mentions share an entity. An action's verb is a mention of an event, and so is a step
that is an antecedent. Every other link, and every input, is a `Bridge` with its relation's name.
The tree is no syntactic parse: words hang on their mention's head, and that on its action's verb.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import regex

from cookref.export.wording import wording_for
from cookref.recipe.flow import Flow
from cookref.recipe.records import Action, Antecedent, Recipe, Step
from cookref.runtime.progress import printable

_Node = tuple[int, int]  # (token, 0), or (token, n) for the nth empty node after that token.
_Key = tuple[str, str | int]  # ("mention", id), ("action", id) or ("step", number).


@dataclass(frozen=True, slots=True)
class _Extent:
    first: _Node
    last: _Node
    head: _Node
    key: _Key


class _Sentence:
    """A step's tokens, its tree, and where its mentions and events lie."""

    def __init__(self, step: Step, number: int, is_referred_to: bool, language: str | None) -> None:
        self.text = text = printable(step.text)
        spans = [*((m.start, m.end) for m in step.mentions), *(a.verb for a in step.actions)]
        spans += [word.span() for word in regex.finditer(r"\w+(?:[-'.]\w+)*|\S", text)]
        cuts = sorted({edge for span in spans for edge in span})
        self.tokens = [(start, end) for start, end in pairwise(cuts) if text[start:end].strip()]
        self.forms = [_composed(text[start:end]) for start, end in self.tokens]
        self.nodes = [(token, 0) for token in range(len(self.tokens))]
        self.extents: list[_Extent] = []
        verbs = {a.id: own for a in step.actions if (own := self._inside(*a.verb))}
        self.verbs = {inside[0] for inside in verbs.values()}
        root = min(self.verbs, default=0)
        # Each node takes the first parent offered, from the root downwards, so there is no cycle.
        self.parents: dict[_Node, int] = {(verb, 0): root for verb in self.verbs} | {(root, 0): -1}
        phrases = [(inside, inside[0]) for inside in verbs.values()]
        empties: dict[int, int] = defaultdict(int)
        for mention in step.mentions:
            if not (inside := self._inside(mention.start, mention.end)):
                continue
            if mention.kind == "zero":
                empties[inside[0]] += 1
                first = last = head = inside[0], empties[inside[0]]
                self.nodes.append(head)
                self.parents[head] = inside[0]
            else:
                position = wording_for(language).head_position([self.forms[at] for at in inside])
                first, last, head = (inside[0], 0), (inside[-1], 0), (inside[position], 0)
                self.parents.setdefault(head, verbs.get(mention.action or "", [root])[0])
                phrases.append((inside, head[0]))
            self.extents.append(_Extent(first, last, head, ("mention", mention.id)))
        for inside, parent in [*phrases, (range(len(self.tokens)), root)]:
            for token in inside:
                self.parents.setdefault((token, 0), parent)
        for id, inside in verbs.items():
            first = inside[0], 0
            self.extents.append(_Extent(first, (inside[-1], 0), first, ("action", id)))
        if is_referred_to:
            last = len(self.tokens) - 1, 0
            self.extents.append(_Extent((0, 0), last, (root, 0), ("step", number)))
        self.nodes.sort()

    def _inside(self, start: int, end: int) -> range:
        first = bisect_left(self.tokens, start, key=lambda token: token[0])
        return range(first, bisect_right(self.tokens, end, key=lambda token: token[1]))


class _Entities:
    """The entity of each mention and event, and the bridges that lead to it."""

    def __init__(self, recipe: Recipe, sentences: dict[int, _Sentence], prefix: str) -> None:
        # CorefUD allows one mention a span, so the first stands for any others.
        self.stand_in: dict[_Key, _Key] = {}
        for sentence in sentences.values():
            firsts: dict[tuple[_Node, _Node], _Key] = {}
            for own in sentence.extents:
                self.stand_in[own.key] = firsts.setdefault((own.first, own.last), own.key)
        links = self._links(recipe)
        self.of: dict[_Key, str] = {}
        for key in dict.fromkeys([*links, *self.stand_in.values()]):
            match links.get(key):
                case [(("mention", _) as source, "coreference")] if source in self.of:
                    self.of[key] = self.of[source]
                case _:
                    self.of[key] = f"{prefix}{len(self.of) + 1}"
        self.bridges = {
            key: {self.of[source]: name for source, name in own if self.of[source] != self.of[key]}
            for key, own in links.items()
        }

    def _links(self, recipe: Recipe) -> dict[_Key, list[tuple[_Key, str]]]:
        links: dict[_Key, list[tuple[_Key, str]]] = {}
        for own in Flow(recipe).in_order():
            sources: list[tuple[_Key, str]]
            if isinstance(own, Action):
                key, sources = ("action", own.id), [(("action", id), "input") for id in own.inputs]
            else:
                key = "mention", own.id
                # CorefUD's relations are letters only.
                names = ((a.relation or "bridging").replace("_", "") for a in own.antecedents)
                sources = list(zip(map(_target, own.antecedents), names, strict=True))
            if key in self.stand_in:
                known = [(self.stand_in[to], name) for to, name in sources if to in self.stand_in]
                links.setdefault(self.stand_in[key], []).extend(known)
        return links


def to_conllu(recipe: Recipe, document: int) -> str:
    """`document` numbers the recipe within its file, where ids must be unique."""
    targets = {_target(link) for _, mention in recipe.mentions() for link in mention.antecedents}
    sentences = {
        number: _Sentence(step, number, ("step", number) in targets, recipe.language)
        for number, step in enumerate(recipe.steps)
        if printable(step.text).strip()
    }
    entities = _Entities(recipe, sentences, f"d{document}.e")
    name = "_".join(_composed(printable(recipe.id)).split())
    lines = [f"# newdoc id = {name}", "# global.Entity = eid-etype-head-other"]
    for number, sentence in sentences.items():
        text = _composed(" ".join(sentence.text.split()))
        lines += [f"# sent_id = d{document}-{number}", f"# text = {text}"]
        lines += [*_rows(sentence, entities), ""]
    return "\n".join(lines) + "\n" if sentences else ""


def _rows(sentence: _Sentence, entities: _Entities) -> list[str]:
    position = {node: at for at, node in enumerate(sentence.nodes)}
    marks: dict[_Node, str] = defaultdict(str)
    bridges: dict[_Node, list[str]] = defaultdict(list)
    extents = [own for own in sentence.extents if entities.stand_in[own.key] == own.key]
    extents.sort(key=lambda own: (own.first, -position[own.last]))  # Long ones open first.
    for own in extents:
        entity, kind = entities.of[own.key], "object" if own.key[0] == "mention" else "event"
        head = position[own.head] - position[own.first] + 1
        marks[own.first] += f"({entity}-{kind}-{head}" + ")" * (own.first == own.last)
        sources = entities.bridges.get(own.key, {})
        bridges[own.first] += [f"{source}<{entity}:{name}" for source, name in sources.items()]
    for own in reversed(extents):
        marks[own.last] += f"{entities.of[own.key]})" * (own.first != own.last)
    rows = []
    for node in sentence.nodes:
        (token, empty), parent = node, sentence.parents[node] + 1
        if empty:
            columns = [f"{token + 1}.{empty}", "_", "_", "PRON", *"____", f"{parent}:obj"]
        else:
            tag, relation = "VERB" if token in sentence.verbs else "X", "dep" if parent else "root"
            columns = [str(token + 1), sentence.forms[token], "_", tag, "_", "_"]
            columns += [str(parent), relation, f"{parent}:{relation}"]
        end = sentence.tokens[token][1]
        misc = {
            "Bridge": ",".join(bridges[node]),
            "Entity": marks[node],
            "SpaceAfter": "No" * (not empty and bool(sentence.text[end : end + 1].strip())),
        }
        notes = "|".join(f"{name}={value}" for name, value in misc.items() if value)
        rows.append("\t".join([*columns, notes or "_"]))
    return rows


def _target(link: Antecedent) -> _Key:
    if link.mention:
        return "mention", link.mention
    return ("action", link.action) if link.action else ("step", link.step or 0)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
