"""The corpus's own format, so that predictions can be corrected and trained on."""

import re

from cookref.corpus.phrases import covered_by, kind_of, locate, locate_verb
from cookref.recipe.records import Mention, Recipe, Step
from cookref.recipe.times import format_time

_CODES = {"coreference": "ID1", "near_identity": "NI", "bridging": "BR1", None: "BR1"}


def to_vtt(recipe: Recipe) -> str:
    ids = {mention.id: f"E{number}" for number, (_, mention) in enumerate(recipe.mentions(), 1)}
    cues = ["WEBVTT\n"]
    for number, step in enumerate(recipe.steps):
        text = re.sub(r"\s", " ", step.text)
        times = (step.segment.start_seconds, step.segment.end_seconds) if step.segment else (0, 0)
        phrases = {
            m.id: "NULL" if m.kind == "zero" else text[m.start : m.end] for m in step.mentions
        }
        verb = next(((m.start, m.end) for m in step.mentions if m.kind == "zero"), step.verb)
        predicate = _untagged(text[slice(*verb)]) if verb else ""
        lines = [
            " --> ".join(map(format_time, times)),
            f"ANNOT: {text}",
            f"STEP_ID: {number}",
            f"PRED: {predicate}",
            "[OBJECTS]: "
            + ", ".join(f"{_untagged(phrases[m.id])} ({_tag(m, ids)})" for m in step.mentions),
        ]
        if unclear := _misread(step, text, predicate, recipe.language):
            lines.append(
                "EXACT: " + " ".join(f"{ids[m.id]}={m.start}-{m.end}:{m.kind}" for m in unclear)
            )
        cues.append("".join(line.rstrip() + "\n" for line in lines))
    return "\n".join(cues)


def _tag(mention: Mention, ids: dict[str, str]) -> str:
    if not mention.antecedents:
        return ids[mention.id]
    targets = (
        ids[link.mention] if link.mention else f"S{link.step}" for link in mention.antecedents
    )
    codes = [_CODES[link.relation] for link in mention.antecedents]
    return "||".join(
        [ids[mention.id], ",".join(targets), ",".join(codes if len(set(codes)) > 1 else codes[:1])]
    )


def _untagged(phrase: str) -> str:
    """A user's "(E330)" must not be read back as a tag."""
    return re.sub(r"\((?=\s*Q?E+\d)", "[", phrase)


def _misread(step: Step, text: str, predicate: str, language: str | None) -> list[Mention]:
    """The mentions whose words alone do not lead a reader back to their place and kind."""
    worded = [m for m in step.mentions if m.kind != "zero"]
    phrases = [text[m.start : m.end] for m in worded]
    spans = locate(phrases, text)
    verb = locate_verb(predicate, text, covered_by(spans))
    unclear = [
        mention
        for mention, phrase, span in zip(worded, phrases, spans, strict=True)
        if (span, kind_of(phrase, language)) != ((mention.start, mention.end), mention.kind)
        or phrase in ("NULL", "")
        or phrase != _untagged(phrase)
    ]
    if unclear:
        return list(step.mentions)
    return [m for m in step.mentions if m.kind == "zero" and verb != (m.start, m.end)]
