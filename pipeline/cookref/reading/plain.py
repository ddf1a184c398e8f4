"""Plain text and Markdown: finding the steps below a title and a list of ingredients."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from cookref.recipe.records import Recipe, Step
from cookref.text.lexicon import is_in_any
from cookref.text.sentences import split_sentences

_BULLET = re.compile(r"(?:[-*+\u2013\u2014]\s+|[•·▪◦●‣▢☐]\s*)(?:\[[ xX]?\]\s*)?")
_NUMBER = re.compile(r"\(?\d{1,4}(?:[.):]-?|\s?[-\u2013](?=\s\D))(?:\s+|$|(?=[^\W\d]))")
_LABELLED = re.compile(r"(\w+) \d{1,4}(?:\s?[.):\u2013-]\s*|$)|\d{1,4}\.? (\w+)(?:[:.]\s*|$)")
_STOPS = (".", "!", "?", ".)", '."', "\u3002")
_WRAPPED_FROM = 45


@dataclass(frozen=True, slots=True)
class _Line:
    text: str
    block: int  # Blocks are separated by empty lines.
    marker: str = ""  # "bullet", "number" or "heading".
    is_paragraph: bool = False

    @property
    def is_sentence(self) -> bool:
        return self.text.endswith(_STOPS) and not is_in_any("units", self.text.split()[-1][:-1])

    def heads(self, section: str) -> bool:
        name = re.sub(r"\s*\(.*", "", self.text).strip(" :?*_")
        is_label = self.marker == "heading" or self.text.endswith(":")
        return is_in_any(section, name) or (is_label and is_in_any(section, name.partition(" ")[0]))


def read_plain(text: str, name: str) -> Recipe:
    lines = _unwrap(_lines(text))
    start = _first_step(lines)
    steps: list[str] = []
    is_method = True
    for line, following in pairwise([*lines[start:], _Line("", -1)]):
        if line.heads("ingredient_headings") or line.heads("other_headings"):
            is_method = False
        elif line.heads("step_headings"):
            is_method = True
        elif is_method and not _is_subheading(line, following):
            steps += _sentences(line.text) if line.is_paragraph else [line.text]
    if len(steps) == 1:
        steps = _sentences(steps[0])
    has_title = start > 0 and lines[0].marker in ("", "heading") and not _is_preamble(lines[:1])
    return Recipe(
        name, tuple(map(Step, filter(None, steps))), title=lines[0].text if has_title else None
    )


def _lines(text: str) -> list[_Line]:
    lines: list[_Line] = []
    block, pending = 0, ""
    for raw in text.splitlines():
        line = " ".join("".join(c for c in raw if unicodedata.category(c) != "Cf").split())
        if not any(character.isalnum() for character in line):
            block += 1
            continue
        marker = ""
        if heading := re.fullmatch(r"#+ (.*)|\*\*([^*]*)\*\*:?", line):
            line, marker = heading[1] or heading[2], "heading"
        if bullet := _BULLET.match(line):
            line, marker = line[bullet.end() :], "bullet"
        labelled = _LABELLED.match(line)
        is_labelled = labelled and is_in_any("step_labels", labelled[1] or labelled[2])
        if number := (labelled if is_labelled else _NUMBER.match(line)):
            line, marker = line[number.end() :], "number"
        if line:
            lines.append(_Line(line, block, marker or pending))
        # "Step 1" on a line of its own numbers the line below.
        pending = "" if line else marker
    return lines


def _unwrap(lines: list[_Line]) -> list[_Line]:
    """Join lines that an editor broke, and mark what stands as a paragraph."""
    joined: list[_Line] = []
    for _, group in groupby(lines, lambda line: line.block):
        first, *rest = block = list(group)
        own = [first]
        for above, line in zip(block, rest, strict=False):
            is_broken = len(above.text) >= _WRAPPED_FROM and not above.is_sentence
            goes_on = line.text[0].islower() or len(split_sentences(above.text)) > 1
            if is_broken and goes_on and not line.marker and block[-1].is_sentence:
                own[-1] = replace(
                    own[-1], text=f"{own[-1].text} {line.text}", is_paragraph=not own[-1].marker
                )
            else:
                own.append(line)
        joined += [replace(own[0], is_paragraph=not first.marker)] if len(own) == 1 else own
    return joined


def _first_step(lines: list[_Line]) -> int:
    for index, line in enumerate(lines):
        if line.heads("step_headings"):
            return index + 1
    numbered = [i for i, line in enumerate(lines) if line.marker == "number"]
    if len(numbered) > 1 and not _is_preamble([lines[i] for i in numbered]):
        return numbered[0]
    start = int(_has_title(lines))
    runs = [
        list(run) for _, run in groupby(lines[start:], lambda x: (x.block, x.marker, x.is_sentence))
    ]
    for previous, run in pairwise([[], *runs[:-1]]):
        is_announced = bool(previous) and previous[-1].heads("ingredient_headings")
        is_list = is_announced or (run[0].marker == "bullet" != runs[-1][0].marker)
        if not (_is_preamble(run) or (is_list and not run[0].is_sentence)):
            break
        start += len(run)
    return start


def _has_title(lines: list[_Line]) -> bool:
    """A first line is a title only if it is set apart from the rest in some way."""
    if len(lines) < 2 or lines[0].is_sentence or lines[0].marker in ("bullet", "number"):
        return False
    first, *rest = lines
    is_alone = first.block != rest[0].block and any(a.block == b.block for a, b in pairwise(rest))
    return not first.heads("ingredient_headings") and (
        first.marker == "heading"
        or is_alone
        or bool(rest[0].marker)
        or rest[0].heads("ingredient_headings")
        or (rest[0].is_paragraph and rest[0].is_sentence)
        or _is_preamble(rest[:1])
        or (len(first.text.split()) <= 8 and all(line.is_sentence for line in rest))
        or (
            " " in first.text
            and first.text.istitle()
            and not any(x.text.istitle() for x in rest if " " in x.text)
        )
    )


def _is_preamble(run: list[_Line]) -> bool:
    """Ingredients, or facts such as "Serves: 4"."""
    if run[0].heads("ingredient_headings"):
        return True
    if any(line.is_sentence for line in run):
        return False
    amounts = sum(line.text[0].isnumeric() for line in run)
    facts = all(re.match(r"[^:]{1,20}: \S.{0,30}$", line.text) for line in run)
    return facts or (len(run) > 1 and 2 * amounts >= len(run))


def _is_subheading(line: _Line, following: _Line) -> bool:
    introduces = line.text.endswith(":") and not line.marker and following.marker == "number"
    return line.marker == "heading" or introduces


def _sentences(paragraph: str) -> list[str]:
    return [
        own[number.end() :] if (number := _NUMBER.match(own)) else own
        for own in split_sentences(paragraph)
    ]
