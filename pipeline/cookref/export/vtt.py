"""The corpus's own format, so that predictions can be corrected and trained on."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cookref.corpus.annotation_syntax import ESTIMATED, UNTIMED
from cookref.corpus.phrases import (
    Span,
    covered_by,
    find_phrases,
    find_verb,
    kind_of,
    occurrences,
    untagged,
)
from cookref.recipe.records import Antecedent, Ingredient, Mention, Recipe, Segment, Step
from cookref.recipe.times import format_time

_CODES = {"coreference": "ID1", "near_identity": "NI", "bridging": "BR1", None: "UN"}
_FOOD = {True: "food", False: "not food", None: ""}


@dataclass(frozen=True, slots=True)
class _Ids:
    """The file's id for each of the recipe's."""

    mentions: dict[str, str]
    actions: dict[str, str]

    def of(self, link: Antecedent) -> str:
        if link.mention:
            return self.mentions[link.mention]
        return self.actions[link.action] if link.action else f"S{link.step}"


def to_vtt(recipe: Recipe) -> str:
    ids = _Ids(
        {mention.id: f"E{number}" for number, (_, mention) in enumerate(recipe.mentions(), 1)},
        {action.id: f"A{number}" for number, (_, action) in enumerate(recipe.actions(), 1)},
    )
    header = [f"TITLE: {recipe.title}"] if recipe.title else []
    header += [f"I{n}: {_entry(entry)}" for n, entry in enumerate(recipe.ingredients, 1)]
    blocks: list[Iterable[str]] = [["WEBVTT"], ["NOTE", *header]] if header else [["WEBVTT"]]
    blocks += [_cue(step, n, ids, recipe.language) for n, step in enumerate(recipe.steps)]
    return "\n".join("".join(_flat(line).rstrip() + "\n" for line in block) for block in blocks)


def _entry(entry: Ingredient) -> str:
    start, end = entry.span or (0, 0)
    parts = entry.text[:start], entry.text[start:end], entry.text[end:]
    before, name, after = (re.sub(r"[\\{}|]", r"\\\g<0>", part) for part in parts)
    marked = f"{before}{{{name}}}{after}" if name else after
    return f"{marked} || {entry.name}" if entry.name else marked


def _cue(step: Step, number: int, ids: _Ids, language: str | None) -> Iterator[str]:
    yield from (_times(step.segment), f"ANNOT: {step.text.strip()}", f"STEP_ID: {number}")
    for action in step.actions:
        inputs = ",".join(ids.actions[id] for id in action.inputs)
        tag = "||".join(filter(None, [ids.actions[action.id], inputs]))
        yield f"PRED: {_words(step, action.verb)} ({tag})"
        yield _objects(step, [m for m in step.mentions if m.action == action.id], ids)
    own = {action.id for action in step.actions}
    others = [mention for mention in step.mentions if mention.action not in own]
    if others or not own:
        yield f"PRED: {_words(step, step.verb) if step.verb and not ids.actions else ''}"
        yield _objects(step, others, ids)
    lead = len(step.text) - len(step.text.lstrip())
    if exact := [
        f"{id}={max(start - lead, 0)}-{end - lead}{kind}"
        for id, (start, end), kind in _unclear(step, ids, language)
    ]:
        yield "EXACT: " + " ".join(exact)


def _times(segment: Segment | None) -> str:
    if segment is None:
        return UNTIMED
    start, end = format_time(segment.start_seconds), format_time(segment.end_seconds)
    return f"{start} --> {end}{ESTIMATED * segment.estimated}"


def _objects(step: Step, mentions: list[Mention], ids: _Ids) -> str:
    return "[OBJECTS]: " + ", ".join(f"{_phrase(step, m)} ({_tag(m, ids)})" for m in mentions)


def _tag(mention: Mention, ids: _Ids) -> str:
    codes = [_CODES[link.relation] for link in mention.antecedents]
    links = [
        ids.mentions[mention.id],
        ",".join(map(ids.of, mention.antecedents)),
        ",".join(codes if len(set(codes)) > 1 else codes[:1]),
    ]
    entries = ",".join(f"I{entry + 1}" for entry in mention.entries)
    parts = "||".join(filter(None, links)), _FOOD[mention.is_food], entries
    return "; ".join(filter(None, parts))


def _unclear(step: Step, ids: _Ids, language: str | None) -> Iterator[tuple[str, Span, str]]:
    """The verbs and mentions whose words alone do not lead a reader to their place and kind."""

    def is_clear(span: Span) -> bool:
        words = _words(step, span)
        return words not in ("NULL", "") and occurrences(words, step.text) == [span]

    verbs: dict[str | None, Span | None] = {action.id: action.verb for action in step.actions}
    yield from ((ids.actions[a.id], a.verb, "") for a in step.actions if not is_clear(a.verb))
    if step.verb and not ids.actions:
        verbs[None] = step.verb
        phrases = [_phrase(step, mention) for mention in step.mentions]
        covered = covered_by(find_phrases([own for own in phrases if own != "NULL"], step.text))
        if find_verb(_words(step, step.verb), step.text, covered) != step.verb:
            yield "PRED", step.verb, ""
    for mention in step.mentions:
        span = mention.start, mention.end
        if mention.kind == "zero":
            is_found = span == verbs.get(mention.action)
        else:
            is_found = is_clear(span) and kind_of(_words(step, span), language) == mention.kind
        if not is_found:
            yield ids.mentions[mention.id], span, f":{mention.kind}"


def _phrase(step: Step, mention: Mention) -> str:
    return "NULL" if mention.kind == "zero" else _words(step, (mention.start, mention.end))


def _words(step: Step, span: Span) -> str:
    return untagged(_flat(step.text[slice(*span)]))


def _flat(text: str) -> str:
    return re.sub(r"\s", " ", text)
