"""Rewriting steps in other word orders, so that the model does not lean on one language's."""

import random
from dataclasses import dataclass, replace
from itertools import pairwise

from cookref.recipe.flow import with_one_action_a_step
from cookref.recipe.records import Mention, Recipe, Step
from cookref.text.lexicon import is_in


@dataclass(frozen=True, slots=True)
class _Style:
    """The grammar of a made-up language: the chance of each change."""

    verb_last: float
    no_article: float
    no_adposition: float
    postposition: float
    shuffled: float
    only_object: bool = False


@dataclass(frozen=True, slots=True)
class _Chunk:
    text: str
    mention: Mention | None = None
    is_verb: bool = False


def reordered(recipe: Recipe, rng: random.Random) -> Recipe:
    """The same mentions and links, in a word order drawn for this recipe."""
    style = _Style(
        verb_last=rng.choice([0.5, 1.0, 1.0]),
        no_article=rng.choice([0.3, 1.0, 1.0]),
        no_adposition=rng.choice([0.0, 0.7, 0.9]),
        postposition=rng.choice([0.0, 1.0, 1.0]),
        shuffled=rng.choice([0.3, 0.8]),
    )
    return _restyled(recipe, style, rng)


def terse(recipe: Recipe, rng: random.Random) -> Recipe:
    """The same without articles, as people jot recipes down, and with the verb at either end."""
    style = _Style(rng.choice([0, 1]), no_article=1, no_adposition=0, postposition=0, shuffled=0)
    return _restyled(recipe, style, rng)


def bare(recipe: Recipe, rng: random.Random) -> Recipe:
    """Only each step's verb and its object, if that is spoken: the barest way to write it."""
    verb_last = recipe.language != "en"
    return _restyled(recipe, _Style(verb_last, 1, 0, 0, 0, only_object=True), rng)


def _restyled(recipe: Recipe, style: _Style, rng: random.Random) -> Recipe:
    steps = [_reorder(step, recipe.language, style, rng) for step in without_actions(recipe).steps]
    left = {None, *(mention.id for step in steps for mention in step.mentions)}

    def relinked(own: Mention) -> Mention:
        return replace(own, antecedents=tuple(a for a in own.antecedents if a.mention in left))

    own = (replace(step, mentions=tuple(map(relinked, step.mentions))) for step in steps)
    return with_one_action_a_step(replace(recipe, steps=tuple(own)))


def without_actions(recipe: Recipe) -> Recipe:
    """Only each step's verb is left, which is easier to move."""

    def freed(mention: Mention) -> Mention:
        links = tuple(replace(link, action=None) for link in mention.antecedents)
        return replace(mention, action=None, antecedents=links)

    steps = (replace(s, mentions=tuple(map(freed, s.mentions)), actions=()) for s in recipe.steps)
    return replace(recipe, steps=tuple(steps))


def _reorder(step: Step, language: str | None, style: _Style, rng: random.Random) -> Step:
    worded = [mention for mention in step.mentions if mention.kind != "zero"]
    if step.verb is None or any(a.end > b.start for a, b in pairwise(worded)):
        return step
    text = step.text.rstrip(" .").ljust(len(step.text))
    verb = _Chunk(text[slice(*step.verb)], is_verb=True)
    text = text[: step.verb[0]] + " " * len(verb.text) + text[step.verb[1] :]
    # An argument is a list of phrases and the words that lead up to it, such as "in".
    arguments: list[tuple[str, list[_Chunk]]] = []
    end = 0
    for mention in worded:
        gap, end = text[end : mention.start].strip(), mention.end
        head, _, rest = step.phrase(mention).partition(" ")
        bare = rest and is_in("articles", head, language) and rng.random() < style.no_article
        phrase = _Chunk(rest if bare else step.phrase(mention), mention)
        if arguments and all(w == "," or is_in("conjunctions", w, language) for w in gap.split()):
            arguments[-1][1].extend([_Chunk(gap), phrase])
        else:
            arguments.append((gap, [phrase]))
    rest = text[end:].strip()
    if style.only_object:
        is_spoken = len(worded) == len(step.mentions)
        arguments, rest = [("", own) for lead, own in arguments if is_spoken and not lead][:1], ""
        if is_spoken and not arguments:
            return step
    if rng.random() < style.shuffled:
        arguments.reverse()
    chunks = []
    for lead, phrases in arguments:
        dropped = " " not in lead and rng.random() < style.no_adposition
        marker = [] if dropped else [_Chunk(lead)]
        chunks += phrases + marker if rng.random() < style.postposition else marker + phrases
    chunks.append(_Chunk(rest))
    return _assemble([*chunks, verb] if rng.random() < style.verb_last else [verb, *chunks], step)


def _assemble(chunks: list[_Chunk], step: Step) -> Step:
    text, mentions, verb = "", [], (0, 1)
    for chunk in chunks:
        start, end = len(text), len(text) + len(chunk.text)
        text += f"{chunk.text} " if chunk.text else ""
        if chunk.is_verb:
            verb = start, end
        elif chunk.mention:
            mentions.append(replace(chunk.mention, start=start, end=end))
    mentions += [replace(m, start=verb[0], end=verb[1]) for m in step.mentions if m.kind == "zero"]
    return Step(text, tuple(sorted(mentions, key=lambda m: m.start)), step.segment, verb)
