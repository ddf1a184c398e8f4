"""Steps that can be read alone: "Fry [the chopped onion] in butter." for "Fry in butter."."""

import re

from cookref.recipe.flow import Flow
from cookref.recipe.records import Antecedent, Mention, Recipe, Step
from cookref.runtime.progress import printable
from cookref.text.lexicon import entry, is_in

_Description = tuple[str, str]  # A noun phrase, and the last thing done to it.


def to_standalone(recipe: Recipe) -> str:
    flow = Flow(recipe)
    described: dict[str, list[_Description]] = {}
    lines = []
    for step in recipe.steps:
        edits = []
        for mention in step.mentions:
            things = [
                thing for link in mention.antecedents for thing in _follow(link, flow, described)
            ]
            things = list(dict(things).items())
            if mention.kind == "nominal":
                is_mixture = len(things) > 1
                described[mention.id] = things if is_mixture else [(step.phrase(mention), "")]
                things = things * is_mixture
            else:
                described[mention.id] = things
            if things:
                edits.append(
                    _edit(step, mention, _worded(things, recipe.language), recipe.language)
                )
        lines.append(printable(_apply(step.text, edits)) + "\n")
    return "".join(lines)


def _follow(
    link: Antecedent, flow: Flow, described: dict[str, list[_Description]]
) -> list[_Description]:
    sources = flow.sources(link)
    sources = tuple(source for source in sources if source.ingredients) or sources
    things = [thing for source in sources for thing in described.get(source.id, ())]
    step = flow.recipe.steps[flow.source_step(link)]
    verb = step.text[slice(*step.verb)].lower() if step.verb else ""
    is_one_food = len(things) == 1 and sources[0].ingredients
    if is_one_food and verb and not is_in("moving_verbs", verb, flow.recipe.language):
        return [(things[0][0], verb)]
    return things


def _worded(things: list[_Description], language: str | None) -> str:
    """Participles inflect in German and Turkish, so there the phrase is given as it was written."""
    if language != "en" or len(things) > 1:
        return ", ".join(phrase for phrase, _ in things)
    phrase, verb = things[0]
    first, _, rest = phrase.partition(" ")
    bare = rest if rest and is_in("articles", first, "en") else phrase
    if bare != phrase or len(bare.split()) == 1:
        return " ".join(filter(None, ["the", verb and _participle(verb), bare]))
    return f"{phrase}, {_participle(verb)}" if verb else phrase


def _participle(verb: str) -> str:
    if irregular := entry("irregular_participles", "en").get(verb):
        return str(irregular)
    if re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]", verb):
        return f"{verb}{verb[-1]}ed"
    return re.sub(r"(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed"


def _edit(step: Step, mention: Mention, words: str, language: str | None) -> tuple[int, int, str]:
    if mention.kind == "pronoun":
        return mention.start, mention.end, f"[{words}]"
    before = re.split(r"[.!?] ", step.text[: mention.start])[-1]
    verb_is_last = not re.match(r"[^.!?]*\w", step.text[mention.end :])
    if mention.kind == "zero" and verb_is_last and (before or entry("object_first", language)):
        start = mention.start - len(before)
        return start, start, f"[{words}] "
    return mention.end, mention.end, f" [{words}]"


def _apply(text: str, edits: list[tuple[int, int, str]]) -> str:
    parts, done = [], 0
    for start, end, new in sorted(edits):
        if start >= done:  # Of overlapping mentions, only the first is replaced.
            parts += [text[done:start], new]
            done = end
    return "".join(parts) + text[done:]
