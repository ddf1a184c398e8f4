"""The grammar and the words with which the `text` export names things, for each language."""

from functools import cache

from cookref.export.wording.any_language import Wording
from cookref.export.wording.english import English
from cookref.export.wording.german import German
from cookref.export.wording.turkish import Turkish


@cache
def wording_for(language: str | None) -> Wording:
    known: dict[str | None, type[Wording]] = {"en": English, "de": German, "tr": Turkish}
    return known.get(language, Wording)(language or "")
