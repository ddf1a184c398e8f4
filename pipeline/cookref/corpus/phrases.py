"""Where a tagged phrase stands in its step, and what kind of mention it is."""

import re
from collections.abc import Iterable, Sequence

from cookref.recipe.records import Kind
from cookref.text.lexicon import is_in

Span = tuple[int, int]


def kind_of(phrase: str, language: str | None) -> Kind:
    """The corpus does not mark pronouns, so a table does."""
    return "pronoun" if is_in("pronouns", phrase, language) else "nominal"


def occurrences(phrase: str, text: str) -> list[Span]:
    """Whole-word matches, whatever the case and the spaces around punctuation."""
    tokens = re.findall(r"\w+|\S", phrase)
    pattern = r"(?<!\w)" + r"\s*".join(map(re.escape, tokens)) + r"(?!\w)"
    return [m.span() for m in re.finditer(pattern, text, re.IGNORECASE)] if tokens else []


def find_phrases(phrases: Sequence[str], text: str) -> list[Span | None]:
    """Give each phrase its first match that no other phrase has taken.

    Long phrases choose first, so that "sugar" is not found inside "plum sugar".
    """
    spans: list[Span | None] = [None] * len(phrases)
    is_taken = bytearray(len(text))
    for index in sorted(range(len(phrases)), key=lambda i: -len(phrases[i])):
        if found := occurrences(phrases[index], text):
            free = ((a, b) for a, b in found if not any(is_taken[a:b]))
            start, end = spans[index] = next(free, found[0])
            is_taken[start:end] = b"\1" * (end - start)
    return spans


def untagged(phrase: str) -> str:
    """The phrase as a file lists it: a user's "(E330)" must not be read back as a tag."""
    return re.sub(r"\((?=\s*(?:Q?E+|A)\d)", "[", phrase).strip()


def covered_by(spans: Iterable[Span | None]) -> set[int]:
    return {at for span in set(spans) if span for at in range(*span)}


def find_verb(predicate: str, text: str, covered: set[int]) -> Span | None:
    """The predicate's first word that the step has outside its mentions: "fold" for "fold in"."""
    for word in dict.fromkeys(predicate.split()):
        for start, end in occurrences(word, text):
            if start not in covered:
                return start, end
    return None
