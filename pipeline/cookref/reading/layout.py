"""Telling a recipe's title, its ingredients and its steps apart. In doubt, a line is a step."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cookref.reading.headings import is_fact, topic_of
from cookref.reading.ingredient_lists import find_lists, has_amounts
from cookref.reading.lines import Line, has_words, split_number
from cookref.reading.sections import Section, cut_sections
from cookref.reading.word_classes import is_word
from cookref.recipe.records import Ingredient, Recipe, Step
from cookref.text.sentences import split_sentences

_NEXT_NUMBER = re.compile(r"(?<=[\s.])(\d{1,2})[.)] (?=[^\W\d])")


def lay_out(lines: list[Line], name: str) -> Recipe:
    title = lines[0].text if _has_title(lines) else None
    if title and lines[0].marker != "heading":
        lines = lines[1:]
    entries, steps = _sorted(cut_sections(lines))
    return Recipe(
        name,
        tuple(map(Step, step_texts(steps))),
        title=title,
        ingredients=tuple(Ingredient(line.text.rstrip("*† ")) for line in entries),
    )


def step_texts(lines: list[Line]) -> list[str]:
    """A line is a step. A paragraph, or a line that stands alone, is cut into sentences."""
    texts: list[str] = []
    for line in lines:
        for item in _numbered_items(line):
            is_cut = line.is_paragraph or len(lines) == 1
            texts += (split_number(own)[1] for own in split_sentences(item)) if is_cut else [item]
    return list(filter(has_words, texts))


def _numbered_items(line: Line) -> Iterator[str]:
    """Cut "1. Peel it 2. Chop it", which is a list that has lost its line ends."""
    start, number = 0, line.number
    for match in _NEXT_NUMBER.finditer(line.text) if number else ():
        is_after_stop = (
            line.text[max(match.start() - 2, 0) : match.start()].strip().endswith((".", "!"))
        )
        is_next = int(match[1]) == number + 1 and line.text[match.end()].isupper()
        if is_next and (is_after_stop or not line.is_sentence):
            yield line.text[start : match.start()].strip()
            start, number = match.end(), number + 1
    yield line.text[start:]


def _has_title(lines: list[Line]) -> bool:
    """A first line is a title only if it is set apart from the rest in some way."""
    if len(lines) < 2 or topic_of(lines[0]) or is_fact(lines[0]):
        return False
    first, *rest = lines
    if first.marker:
        return first.marker == "heading" and not first.number
    is_prose = first.is_sentence or len(split_sentences(first.text)) > 1
    if is_prose or first.has_amount or first.text.endswith(":"):
        return False
    words = len(first.text.split())
    is_alone = first.block != rest[0].block and any(a.block == b.block for a, b in pairwise(rest))
    is_unlike = any(line.is_sentence for line in rest) or words <= 4
    if topic_of(rest[0]) or is_fact(rest[0]):
        return True
    if any(own.isdecimal() or is_word("instruction", own) for own in first.text.split()):
        return _is_titled(first) or (is_alone and has_amounts(rest[:2]))
    return (
        is_alone
        or (bool(rest[0].marker) and is_unlike and words <= 8)
        or (len(rest) > 2 and has_amounts(rest[:2]) and rest[-1].is_sentence)
        or (words <= 8 and all(line.is_sentence for line in rest))
        or (words > 1 and _is_titled(first) and not any(map(_is_titled, rest)))
    )


def _is_titled(line: Line) -> bool:
    return " " in line.text and (line.text.istitle() or line.text.isupper())


def _sorted(sections: list[Section]) -> tuple[list[Line], list[Line]]:
    """The entries and the steps. Prose above the first list or heading is an introduction."""
    entries: list[Line] = []
    steps: list[Line] = []
    introduction: list[Line] | None = None
    for section, is_entries, lines in find_lists(sections):
        if introduction is None and (is_entries or section.topic):
            has_begun = any(line.number for line in steps)
            introduction, steps = ([], steps) if has_begun else (steps, [])
        (entries if is_entries else steps).extend(lines)
    steps = steps or introduction or []
    while len(steps) > 1 and steps[-1].is_link and not (steps[-1].number or steps[-1].is_sentence):
        steps.pop()  # The contributor's address, or the next recipe's.
    return entries, steps
