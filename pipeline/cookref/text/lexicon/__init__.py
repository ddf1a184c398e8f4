"""Small word classes, one TOML file per language.

They label and vary corpora, find a file's steps, lead the encoder into a very short recipe and
word the exports. No model needs them, so a language without a file is still resolved.
"""

import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def _languages() -> dict[str, dict[str, Any]]:
    tables = (file for file in files(__name__).iterdir() if file.name.endswith(".toml"))
    return {
        file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8")) for file in tables
    }


def entry(name: str, language: str | None) -> Any:
    return _languages().get(language or "", {}).get(name, ())


def is_in(word_class: str, phrase: str, language: str | None) -> bool:
    return _plain(phrase) in _members(word_class, language or "")


def is_in_any(word_class: str, phrase: str) -> bool:
    """For text whose language is not known yet."""
    return any(is_in(word_class, phrase, language) for language in _languages())


@cache
def _members(word_class: str, language: str) -> frozenset[str]:
    return frozenset(map(_plain, entry(word_class, language)))


def _plain(phrase: str) -> str:
    """The same for every case and every encoding of accents, the Turkish i's included."""
    return unicodedata.normalize("NFD", phrase).upper().replace("\u0307", "").casefold()
