"""Small word classes, one TOML file per language.

They label and vary corpora, find a file's steps and word the exports. No model needs them,
so a language without a file is still resolved.
"""

import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def tables_in(package: str) -> dict[str, dict[str, Any]]:
    """Each TOML file of a package, by its name."""
    tables = (file for file in files(package).iterdir() if file.name.endswith(".toml"))
    return {
        file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8")) for file in tables
    }


def entry(name: str, language: str | None) -> Any:
    return tables_in(__name__).get(language or "", {}).get(name, ())


def is_in(word_class: str, phrase: str, language: str | None) -> bool:
    return _plain(phrase) in _members(word_class, language or "")


def is_in_any(word_class: str, phrase: str) -> bool:
    """For text whose language is not known yet."""
    return _plain(phrase) in _members(word_class)


@cache
def _members(word_class: str, *languages: str) -> frozenset[str]:
    """In all languages, if none is named."""
    lists = (entry(word_class, language) for language in languages or tables_in(__name__))
    return frozenset(_plain(phrase) for phrases in lists for phrase in phrases)


def _plain(phrase: str) -> str:
    """The same for every case and every encoding of accents, the Turkish i's included."""
    return unicodedata.normalize("NFD", phrase).upper().replace("\u0307", "").casefold()
