"""RISeC: brat files with verbs, their arguments, and the sources of unspoken objects."""

import re
from bisect import bisect_right
from collections import defaultdict
from pathlib import PurePosixPath

from cookref.corpus.phrases import kind_of
from cookref.corpus.tokens import steps_of
from cookref.errors import CookrefError
from cookref.recipe.records import Action, Antecedent, Mention, Recipe

_LINE = re.compile(r"(?m)^(?:\d+\) *)?(\S.*?)\s*$")
_THING = re.compile(r"(?m)^(T\d+)\t(AC|FOOD|TOOL) (\d+) (\d+)\t")
_ROLE = re.compile(r"(?m)^R\d+\t(Arg\w+) Arg1:(T\d+) Arg2:(T\d+)")


def read_risec(text: str, labels: str, path: PurePosixPath) -> Recipe:
    """`text` keeps its carriage returns, which the offsets count."""
    lines = list(_LINE.finditer(text))
    starts = [line.start(1) for line in lines]
    tags, steps, spans = {}, {}, {}
    for id, tag, start, end in _THING.findall(labels):
        step = bisect_right(starts, int(start)) - 1
        if step < 0 or int(start) >= lines[step].end(1):
            raise CookrefError(f"{path}: {id} lies in no step. Give the corpus unchanged.")
        tags[id], steps[id] = tag, step
        spans[id] = int(start) - starts[step], min(int(end), lines[step].end(1)) - starts[step]
    verbs = {id: (steps[id], spans[id]) for id, tag in tags.items() if tag == "AC"}
    owners: dict[str, str] = {}
    inputs: dict[str, list[str]] = defaultdict(list)
    unspoken: dict[str, list[Antecedent]] = defaultdict(list)
    for role, verb, other in sorted(_ROLE.findall(labels), key=lambda r: spans.get(r[1], (0, 0))):
        if verb in verbs and other in verbs and role[-2:] in ("_X", "_Z"):
            inputs[verb].append(other)
            unspoken[verb] += [Antecedent(step=steps[other], action=other)] * role.endswith("_X")
        elif verb in verbs and steps.get(other) == steps[verb]:
            owners.setdefault(other, verb)
    mentions = [
        (steps[id], Mention(f"{id}z", "zero", *spans[id], tuple(links), action=id))
        for id, links in unspoken.items()
        if links
    ]
    for id in sorted(tags.keys() - verbs.keys()):
        kind = kind_of(lines[steps[id]][1][slice(*spans[id])], "en")
        is_food = tags[id] == "FOOD" if kind == "nominal" else None
        mentions.append(
            (steps[id], Mention(id, kind, *spans[id], (), is_food, action=owners.get(id)))
        )
    actions = ((steps[id], Action(id, spans[id], tuple(inputs[id]))) for id in verbs)
    texts = [line[1] for line in lines]
    return Recipe(f"risec-{path.stem}", steps_of(texts, mentions, actions), "en")
