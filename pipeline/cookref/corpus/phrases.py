"""Where a tagged phrase stands in its step, and what kind of mention it is."""

import re
from collections.abc import Sequence

from cookref.core.lexicon import is_in
from cookref.core.recipe import Kind

Span = tuple[int, int]


def kind_of(phrase: str, language: str | None) -> Kind:
    """The corpus does not mark pronouns, so a table does."""
    return "pronoun" if is_in("pronouns", phrase, language) else "nominal"


def occurrences(phrase: str, text: str) -> list[Span]:
    """Whole-word matches, whatever the case and the spaces around punctuation."""
    tokens = re.findall(r"\w+|\S", phrase)
    pattern = r"(?<!\w)" + r"\s*".join(map(re.escape, tokens)) + r"(?!\w)"
    return [m.span() for m in re.finditer(pattern, text, re.IGNORECASE)] if tokens else []


def locate(phrases: Sequence[str], text: str) -> list[Span | None]:
    """Give each phrase its first match that no other phrase has taken.

    Long phrases choose first, so that "sugar" is not found inside "plum sugar".
    """
    spans: list[Span | None] = [None] * len(phrases)
    for index in sorted(range(len(phrases)), key=lambda i: -len(phrases[i])):
        found = occurrences(phrases[index], text)
        taken = [span for span in spans if span]
        free = [(a, b) for a, b in found if all(b <= start or end <= a for start, end in taken)]
        spans[index] = next(iter(free or found), None)
    return spans


def locate_verb(predicate: str, text: str, mentions: Sequence[Span]) -> Span | None:
    """The predicate's first word that the step has: "fold" for "fold in"."""
    for word in predicate.split():
        for start, end in occurrences(word, text):
            if not any(a <= start < b for a, b in mentions):
                return start, end
    return None
