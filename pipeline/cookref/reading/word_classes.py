"""The word classes of words.toml. A file's language is not known while it is read."""

import re
import unicodedata
from functools import cache, lru_cache

from cookref.text.lexicon import tables_in


def is_word(word_class: str, phrase: str) -> bool:
    return len(phrase) < 40 and _fold(phrase) in _classes()[word_class]


def words_of(text: str) -> list[str]:
    """Without punctuation and pictographs."""
    return re.findall(r"\w+(?:['\u2019.]\w+)*", unicodedata.normalize("NFC", text))


def ends_open(text: str) -> bool:
    """Whether the text stops where no sentence can: at a comma, an article or a conjunction."""
    return text.endswith(",") or is_word("open", text.rpartition(" ")[2])


def opens_sentence(text: str) -> bool:
    first = text.partition(" ")[0].rstrip(",")
    return first.istitle() and is_word("opener", first)


@cache
def _classes() -> dict[str, frozenset[str]]:
    table = tables_in(__package__)["words"]
    return {name: frozenset(map(_fold, phrases)) for name, phrases in table.items()}


@lru_cache(maxsize=4_000)
def _fold(phrase: str) -> str:
    """The same for every case and apostrophe, and with or without accents."""
    letters = unicodedata.normalize("NFD", phrase.replace("\u2019", "'").upper())
    return re.sub("[\u0300-\u036f]", "", letters).casefold()
