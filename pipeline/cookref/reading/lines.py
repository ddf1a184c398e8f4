"""A line of a recipe without its markup: what Markdown, HTML and typed text have in common."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

import regex

from cookref.reading.word_classes import ends_open, is_word, opens_sentence
from cookref.text.lexicon import is_in_any
from cookref.text.sentences import sentence_spans

Marker = Literal["", "bullet", "number", "heading"]
UNRANKED = 7  # The level of a heading that is only bold, or only a known word.

# Colour codes and control characters, but not the joiner inside an emoji.
_INVISIBLE = regex.compile(
    r"\x1b\[[\d;]*m|(?!\u200d\p{Extended_Pictographic})[\p{Cf}\p{Cs}\p{Cc}--\s]", regex.V1
)
_BULLET = re.compile(
    r"(?:[-*+\u2013\u2014]|[a-h]\)|(?:I{1,3}|I?V|VI{1,3}|I?X)[.)])\s+|-(?=[^\W\d])"
    r"|[•·▪◦●‣▢☐□○■►➤→✓✔]\ufe0f?\s*"
)
_PICTOGRAPHS = regex.compile(r"^(?:\p{Extended_Pictographic}[\p{M}\p{Emoji_Modifier}\u200d]* ?)+")
_HASHTAGS = re.compile(r"(?:#[^\W\d]\w*+ ?)++")
_CHECKBOX = re.compile(r"\[[ xX]?\]\s*")
# Words that end in a participle, as in "2 leeks, finely chopped", say more about the food before.
_PREPARED = r"(?:[^\W\d]+ ){0,3}(?:\w\w+(?<!e)ed|ge\w+(?:t|en)|\w+m[ıiuü]ş)(?:[,;]|$)"
_NUMBER = re.compile(
    r"\(?(\d{1,4})(?:[.):]-?\)?|\s?[-\u2013](?=\s\D)|\ufe0f?\u20e3)(?:\s+|$|(?=[^\W\d]))"
)
_LABELLED = re.compile(
    r"(?P<label>[^\W\d]+) ?(?P<number>\d{1,4})(?:\s?[.):\u2013\u2014-]\s*|$| (?=[A-ZÄÖÜ]))"
)
_LABELLED_AFTER = re.compile(r"(?P<number>\d{1,4})\.? (?P<label>\w+)(?:[:.]\s*|$)")
_STOP = regex.compile(r"""(?r)[.!?\u2026\u3002][)"'\u2019\u201c\u201d]?[\s\p{So}\p{M}]*""")
_AMOUNT = regex.compile(r"(?:(?:ca|approx)\.? ?|about |~)?\p{N}", regex.IGNORECASE)
_NARROWEST_WRAP = 20
_USUAL_WRAP = 45


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    block: int = 0  # Blocks are separated by empty lines.
    marker: Marker = ""
    number: int = 0  # Of a numbered line.
    level: int = 0  # Of a heading, or how deep in lists another line is.
    is_continued: bool = False  # It is indented below a list item's first line.
    is_quoted: bool = False
    is_link: bool = False  # It is a link and nothing else.
    is_paragraph: bool = False

    @property
    def rank(self) -> int:
        return self.level if self.marker == "heading" else UNRANKED

    @property
    def has_amount(self) -> bool:
        return bool(_AMOUNT.match(self.text))

    @property
    def is_sentence(self) -> bool:
        """Unlike "Boil for 10 min.", "Butter, 2 oz." has only a unit's full stop."""
        *rest, last = self.text.rstrip(".").split() or [""]
        is_measure = is_in_any("units", last) or is_in_any("abbreviations", last)
        is_entry = self.has_amount or (len(rest) < 3 and "," in self.text)
        return ends_in_stop(self.text) and not (is_measure and is_entry)


def tidy(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def ends_in_stop(text: str) -> bool:
    return bool(_STOP.match(text[-20:]))


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def split_number(text: str) -> tuple[int | None, str]:
    """The number of "2. Stir", "Step 2: Stir" or "2. Adım: Stir", and the text after it."""
    composed = unicodedata.normalize("NFC", text)
    for pattern in (_LABELLED, _LABELLED_AFTER):
        if (match := pattern.match(composed)) and is_word("step_label", match["label"]):
            return int(match["number"]), composed[match.end() :]
    # "1-Soğanı doğrayın." has a number, and "5-Spice powder" has none.
    if (match := re.match(r"(\d{1,2})-(?=(\w))", text)) and match[2].isupper():
        return (int(match[1]), text[match.end() :]) if ends_in_stop(text) else (None, text)
    match = _NUMBER.match(text)
    return (int(match[1]), text[match.end() :]) if match else (None, text)


def split_entries(line: Line) -> list[Line]:
    """A whole list in one line: "2 leeks, 20 g butter (cold, diced), salt"."""
    parts = re.split(rf"[,;] (?![^()]{{0,200}}\))(?!{_PREPARED})", line.text.removesuffix("."))
    entries = [Line(part, line.block, "bullet") for part in parts if has_words(part)]
    return entries if len(sentence_spans(line.text)) == 1 else [replace(line, marker="bullet")]


def as_written(raw: Iterable[Line]) -> list[Line]:
    """Take off the bullets and numbers that people type, and join lines that an editor broke."""
    blocks = groupby(_unmarked(raw), lambda line: line.block)
    return [line for _, block in blocks for line in _unwrapped(list(block))]


def _unmarked(raw: Iterable[Line]) -> Iterable[Line]:
    pending = None
    for line in raw:
        text = tidy(line.text)
        if bullet := _BULLET.match(text):
            text, line = text[bullet.end() :], replace(line, marker=line.marker or "bullet")
        text = _PICTOGRAPHS.sub("", text)
        if line.number:
            text = split_number(f"{line.number}. {text}")[1]  # The label of "3. Adım:".
        number, text = split_number(text[box.end() :] if (box := _CHECKBOX.match(text)) else text)
        if not has_words(text) or is_word("page", text) or _HASHTAGS.fullmatch(text):
            # "Step 1" on a line of its own numbers the line below.
            pending = number or line.number or pending
            continue
        if line.marker == "heading":
            pending = number or pending
            if not (pending and ends_in_stop(text)):
                yield replace(line, text=text, number=number or 0)
                continue
        if number := number or line.number or pending:
            level = 0 if line.marker == "heading" else line.level
            line = replace(line, marker="number", number=number, level=level)
        pending = None
        yield replace(line, text=text)


def _unwrapped(block: list[Line]) -> list[Line]:
    # From the bottom up, since a broken line shows in a sentence that ends further down.
    width = max(len(line.text) for line in block)
    groups, is_closed = [[block[-1]]], block[-1].is_sentence
    for line in reversed(block[:-1]):
        if _goes_on(line, groups[-1][-1], width, is_closed):
            groups[-1].append(line)
        else:
            groups.append([line])
            is_closed = line.is_sentence
    return [
        replace(
            group[-1],
            text=" ".join(line.text for line in reversed(group)),
            is_paragraph=not group[-1].marker and (len(group) > 1 or len(block) == 1),
        )
        for group in reversed(groups)
    ]


def _goes_on(above: Line, below: Line, width: int, is_closed: bool) -> bool:
    if below.marker or above.marker == "heading" or above.is_quoted != below.is_quoted:
        return False
    if re.match(r"[^:]{1,20}:", below.text) and not below.text[0].islower():
        return False  # "Note:" and the like.
    if below.is_continued:
        return above.is_sentence or len(above.text) >= _NARROWEST_WRAP or below.text[0].islower()
    if len(above.text) < _NARROWEST_WRAP or above.text.endswith(":") or opens_sentence(below.text):
        return False
    if ends_in_stop(above.text):
        is_cut = len(sentence_spans(f"{above.text[-12:]} {below.text[:2]}")) == 1
        return is_cut and not below.text[0].isupper() and not above.text.islower()
    if ends_open(above.text):
        return is_closed or not below.has_amount
    if below.text[0].islower() and not above.text.islower():
        return is_closed or len(above.text) >= _USUAL_WRAP
    is_full = len(above.text) + len(below.text.split()[0]) >= 0.85 * width
    is_wide = len(above.text) >= _USUAL_WRAP or (below.text[0].islower() and not above.has_amount)
    return is_closed and is_full and is_wide
