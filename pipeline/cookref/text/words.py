"""Words in one spelling, so that capitals, accents' encoding and full stops change nothing."""

import unicodedata
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import regex

# Scripts without spaces are read a character at a time.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]\p{M}*"
    r"|\w+(?:(?:[-'\u2019]|(?<=\d)[.,/](?=\d))\w+)*"
    r"|[^\s\p{Cf}\p{Cc}\p{Cs}]"
)
_DOTLESS_I_ALPHABET = regex.compile("[\u0130\u0131şŞğĞ]")
_CLOSING = set(".!;\u2026\u3002")


class Word(NamedTuple):
    start: int
    end: int
    form: str


def split_words(sentences: Sequence[str]) -> list[list[Word]]:
    """Each sentence's words, closed by one full stop of no width, however the writer closed it."""
    dotless = _has_dotless_i(sentences)
    split = []
    for text in sentences:
        words = [
            Word(match.start(), match.end(), _fold(match[0], dotless))
            for match in _WORD.finditer(text)
        ]
        while words and words[-1].form in _CLOSING:
            words.pop()
        split.append([*words, Word(len(text), len(text), ".")])
    return split


def count_words(text: str, at_most: int) -> int:
    return sum(1 for _ in islice(_WORD.finditer(text), at_most))


def _has_dotless_i(steps: Sequence[str]) -> bool:
    """There the lower case of "I" is not "i". One Turkish dish in an English recipe is no sign."""
    words = unicodedata.normalize("NFC", " ".join(steps)).split()
    return sum(1 for word in words if _DOTLESS_I_ALPHABET.search(word)) > len(words) / 12


def _fold(word: str, dotless: bool) -> str:
    if not word.isascii():
        word = unicodedata.normalize("NFC", word).replace("\u2019", "'").replace("\u0130", "i")
    return (word.replace("I", "\u0131") if dotless else word).casefold()
