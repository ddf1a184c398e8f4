"""Splitting a paragraph into sentences.

General splitters cut recipes after "tbsp." and "dk.", and miss "Stir. 2 eggs go in."
"""

import regex

from cookref.text.lexicon import is_in_any

_STOP = regex.compile(
    r"""(?<![.!?\u2026])(?P<mark>[.!?\u2026]++)["'\u2019\u201d)]?\s++(?=(?P<next>\S.?))"""
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Each sentence's characters, without the space between sentences."""
    spans, start = [], 0
    for stop in _STOP.finditer(text):
        if _ends_sentence(
            text[max(start, stop.start() - 20) : stop.start()], stop["mark"], stop["next"]
        ):
            spans.append((start, stop.start() + len(stop[0].rstrip())))
            start = stop.end()
    return [*spans, (start, len(text))]


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _ends_sentence(before: str, mark: str, after: str) -> bool:
    if mark != ".":
        return True
    word = regex.search(r"[\w.]*\Z", before)[0]
    if word == before and word.isdecimal():
        return False  # A step's number.
    if len(word) == 1 and word.isdecimal() and _is_ordinal(before):
        return False
    letters = word.lstrip("0123456789.")
    # In text that is all capitals, a capital says nothing.
    is_capitalised = after[0].isupper() and not (
        after.isupper() and len(after) > 1 and before.isupper()
    )
    if is_in_any("abbreviations", letters):
        return is_capitalised and is_in_any("units", letters) and not _leads_to_noun(before)
    if is_in_any("units", letters):
        return is_capitalised
    if len(letters) == 1:
        # "z. B." goes on, but "at 350 F." does not.
        return is_capitalised and bool(regex.search(r"[\d°] ?\w\Z", before))
    return bool(letters) or not word or not after[0].islower() or before.islower()


def _is_ordinal(before: str) -> bool:
    """As in "auf der 2. Schiene"."""
    *_, previous, _ = "", *before.split()
    return is_in_any("before_ordinals", previous)


def _leads_to_noun(before: str) -> bool:
    """Tell "bei max. Hitze" and "1 gr. Zwiebel" from "Turn the heat to max. Add the rice."."""
    *_, previous, last = "", "", *before.split()
    return not (previous.isalpha() and last.islower()) or is_in_any("before_nouns", previous)
