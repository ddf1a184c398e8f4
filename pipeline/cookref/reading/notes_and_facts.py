"""Leaving out what is marked as a note, a tip or a fact about the recipe, and only that."""

from collections.abc import Iterator

from cookref.reading.headings import is_duration, is_fact, is_remark, split_label, topic_of
from cookref.reading.lines import UNRANKED, Line
from cookref.reading.word_classes import is_word


def without_facts(lines: list[Line]) -> Iterator[Line]:
    is_after_fact = False
    for line in lines:
        # Below a fact, "Cook: 10 min" is one too, and "10 minutes" is its value.
        value = split_label(line.text)[1] or line.text
        is_timed = line.marker != "number" and (is_duration(value) or value.isdecimal())
        is_label = line.marker in ("", "heading") and is_word("fact", line.text.rstrip(":"))
        is_after_fact = is_label or is_fact(line) or (is_after_fact and is_timed)
        if not is_after_fact:
            yield line


def without_notes(lines: list[Line]) -> Iterator[Line]:
    has_own_text = any(not line.is_quoted and line.is_sentence for line in lines)
    at = number = 0
    while at < len(lines):
        line = lines[at]
        if topic_of(line) in ("note", "other") or (
            line.marker == "heading" and is_remark(line.text)
        ):
            at = _end_of_note(lines, at, number)
            continue
        if not is_remark(line.text) and not (line.is_quoted and has_own_text and not line.number):
            yield line
        number, at = line.number or number, at + 1


def _end_of_note(lines: list[Line], start: int, number: int) -> int:
    """At a heading, where the steps' numbers go on, or where the note's own text ends."""
    head = lines[start]
    is_set_apart = number > 0 or topic_of(head) == "other" or lines[start - 1].block != head.block
    own_number = 0
    for at in range(start + 1, len(lines)):
        line, first = lines[at], lines[start + 1]
        is_first_step = line.number == 1 and not (number or own_number or line is first)
        goes_on = is_first_step or line.number not in (0, own_number + 1)
        is_heading = topic_of(line) or (line.marker == "heading" and line.rank <= head.rank)
        if goes_on or is_heading or not _covers(head, first, line, is_set_apart):
            return at
        own_number = line.number or own_number
    return len(lines)


def _covers(head: Line, first: Line, line: Line, is_set_apart: bool) -> bool:
    """A heading such as "Notes" covers its section, and a label its paragraph or list."""
    if head.marker in ("bullet", "number"):
        return line.level > head.level or line.is_continued
    is_plural = topic_of(head) == "other"
    if line is first or head.rank <= 2 or (is_plural and head.rank < UNRANKED):
        return True
    if first.marker:
        return line.marker == first.marker and line.block == first.block
    if is_plural and not head.text.endswith(":"):
        return True
    return is_set_apart and line.block == first.block and not line.number
