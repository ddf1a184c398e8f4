"""Cutting a recipe's lines at its headings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from cookref.reading.headings import Topic, names_part, split_label, topic_of
from cookref.reading.lines import UNRANKED, Line, split_entries
from cookref.reading.notes_and_facts import without_facts, without_notes
from cookref.reading.word_classes import is_word

_END = Line(".", -1)


@dataclass(slots=True)
class Section:
    """The lines below a heading. One that names no topic has that of the heading above it."""

    topic: Topic | None = None
    is_named: bool = False
    leads_to_steps: bool = False  # The next heading that names a topic is that of the steps.
    lines: list[Line] = field(default_factory=list)


def cut_sections(lines: list[Line]) -> list[Section]:
    sections = [Section()]
    topic: Topic | None = None
    level = UNRANKED
    kept = without_notes(list(_with_labels_apart(without_facts(lines))))
    for line, following in pairwise([*kept, _END]):
        if named := topic_of(line):
            _drop_part_title(sections[-1].lines, line)
            topic, level = named, line.rank
            sections.append(Section(topic, is_named=True))
        elif _is_subheading(line, following):
            if topic == "ingredients" and line.rank <= min(level, UNRANKED - 1):
                topic = None
            sections.append(Section(topic))
        else:
            sections[-1].lines.append(line)
    for below, section in pairwise(reversed(sections)):
        section.leads_to_steps = below.topic == "steps" if below.is_named else below.leads_to_steps
    return [section for section in sections if section.lines]


def _drop_part_title(lines: list[Line], heading: Line) -> None:
    """A few words between one part's last sentence and the next part's ingredients."""
    if len(lines) > 1 and lines[-2].is_sentence and topic_of(heading) == "ingredients":
        last = lines[-1]
        is_apart = last.block != lines[-2].block and not (last.marker or last.is_sentence)
        if is_apart and len(last.text.split()) <= 3:
            lines.pop()


def _is_subheading(line: Line, following: Line) -> bool:
    if line.marker == "heading":
        # "Step 2: Chop it" with nothing below it is the step itself.
        is_empty = following is _END or (
            following.marker == "heading" and following.level <= line.level
        )
        return not (line.number and is_empty)
    if line.marker != "number" and names_part(line):
        return True
    if line.marker or not line.text.endswith(":"):
        return False
    words = len(line.text.split())
    if following.marker == "number":
        return words <= 3
    return words == 1 and following.is_sentence and following.text[0].isupper()


def _with_labels_apart(lines: Iterable[Line]) -> Iterator[Line]:
    """Give "Method: Stir." and "Ingredients: salt, oil" a heading each."""
    for line in lines:
        label, rest = split_label(line.text)
        heading = Line(label, line.block, "heading", level=UNRANKED)
        if rest and is_word("ingredients", label) and line.marker != "number":
            yield heading
            yield from split_entries(replace(line, text=rest))
        elif rest and is_word("steps", label) and line.marker in ("", "heading"):
            yield heading
            yield replace(line, text=rest, is_paragraph=not line.marker)
        else:
            yield line
