"""What the languages share. By itself it serves any other, by repeating the recipe's words."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import regex

from cookref.text.lexicon import tables_in

WORD = regex.compile(r"\w+(?:[-'’]\w+)*")


class Edit(NamedTuple):
    """`words` go in a bracket, in place of the step's characters from `start` to `end`."""

    start: int
    end: int
    words: str


@dataclass(frozen=True, slots=True)
class MentionSite:
    """A mention's place in its step. A zero anaphor's is its verb."""

    text: str
    start: int
    end: int
    free: int  # Where the sentence begins, or the previous action's words end.
    first: int  # Where its own action's words begin.

    @property
    def words(self) -> str:
        return self.text[self.start : self.end]

    @property
    def before(self) -> list[str]:
        return WORD.findall(self.text[self.free : self.start])

    @property
    def after(self) -> str:
        return self.text[self.end : self.end + 40]


class Wording:
    def __init__(self, language: str) -> None:
        self.table = tables_in(__package__).get(language, {})
        self._classes = {
            name: frozenset(words)
            for section in ("foods", "verbs", "words")
            for name, words in self.table.get(section, {}).items()
        }
        self._food_classes = {
            word: name for name, words in self.table.get("foods", {}).items() for word in words
        }
        self._makers = {
            name: regex.compile(pattern, dishes=self.table["foods"]["dish"])
            for name, pattern in self.table.items()
            if name.startswith("made_")
        }

    def lower(self, text: str) -> str:
        return unicodedata.normalize("NFC", text).lower()

    def capitalised(self, text: str) -> str:
        return text[:1].upper() + text[1:]

    def is_in(self, word_class: str, words: str) -> bool:
        return self.lower(words) in self._classes.get(word_class, ())

    def noun(self, phrase: str, entry: str | None) -> str:
        """A phrase less its article, amount and case. `entry` is its name in the list."""
        return " ".join(phrase.split()[-3:])

    def head_position(self, words: Sequence[str]) -> int:
        """Which word of a noun phrase is its head: the last, or the last before an "of"."""
        wordy = [at for at, word in enumerate(words) if WORD.match(word)] or [0]
        ends = (at for at, after in pairwise(wordy) if self.is_in("attaching", words[after]))
        return next(ends, wordy[-1])

    def made(self, before: str, after: str) -> str | None:
        """The dish in the words around a verb, as in "knead into a dough"."""
        for name, text in (("made_before", before), ("made_after", after)):
            if name in self._makers and (found := self._makers[name].search(text)):
                return found[1]
        return None

    def heads(self, noun: str) -> Iterator[str]:
        """What the noun may be listed under, the most specific first."""
        yield self.lower(noun)

    def key(self, noun: str) -> str:
        """The same for two names of one food."""
        return self.lower(noun)

    def food_class(self, noun: str) -> str | None:
        return next(filter(None, map(self._food_classes.get, self.heads(noun))), None)

    def verb_is(self, verb_class: str, verb: str) -> bool:
        return False

    def changed(self, noun: str, verb: str) -> str:
        """The noun with what has been done to it, where the language says that briefly."""
        return noun

    def unchanged(self, noun: str) -> str:
        """The noun without such a word."""
        return noun

    def mixture(self, noun: str) -> str | None:
        return None

    def listing(self, nouns: Sequence[str]) -> str:
        """What a vague noun phrase stands for."""
        return self.joined(nouns)

    def joined(self, phrases: Sequence[str]) -> str:
        *others, last = phrases
        if not others or "and" not in self.table:
            return ", ".join(phrases)
        return f"{', '.join(others)} {self.table['and']} {last}"

    def for_pronoun(self, site: MentionSite, nouns: Sequence[str]) -> Edit | None:
        """None where the nouns do not fit the sentence."""
        return Edit(site.start, site.end, self.listing(nouns))

    def for_zero(self, site: MentionSite, nouns: Sequence[str]) -> Edit | None:
        return Edit(site.end, site.end, self.listing(nouns))

    def clause_start(self, site: MentionSite) -> int:
        """Where an object goes if the verb is last: after "und dann", or after "Wenn es kocht,"."""
        at = site.free
        follows_action = regex.search(r"[^.!?\s]\s*$", site.text[max(at - 3, 0) : at])
        mark = regex.search(rf"[,;:] |\s{self.table['and']}\s", site.text[at : site.first])
        if mark and (follows_action or ":" in mark[0]):
            at += mark.end()
        while word := WORD.search(site.text, at, site.start):
            comma = site.text.find(", ", word.end(), site.start)
            if self.is_in("connectives", word[0]):
                at = word.end()
            elif self.is_in("subordinators", word[0]) and comma >= 0:
                at = comma
            else:
                return int(word.start())
        return site.start
