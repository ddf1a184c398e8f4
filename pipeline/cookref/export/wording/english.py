"""English: "Set [the chopped onion] aside"."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile

import regex

from cookref.export.wording.any_language import WORD, Edit, MentionSite, Wording
from cookref.text.lemmas import english_lemma


class English(Wording):
    def noun(self, phrase: str, entry: str | None) -> str:
        whole, *rest = regex.sub(r"\([^()]*\)", " ", self.lower(phrase)).split(" of ")
        words = WORD.findall(whole)
        for part in rest:  # "2 cups of rice" is rice, but "the juice of a lemon" is juice.
            if not words or self._is_amount(words[-1]) or self.food_class(words[-1]) == "part":
                words = WORD.findall(part)
        words = [*dropwhile(self._is_amount, words[:-1]), *words[-1:]][-3:]
        return " ".join(dropwhile(lambda word: self.is_in("amounts", word), words)) or "rest"

    def _is_amount(self, word: str) -> bool:
        forms = word, word.removesuffix("s"), word.removesuffix("es")
        return word[0].isnumeric() or any(
            self.is_in(name, form) for name in ("amounts", "units") for form in forms
        )

    def heads(self, noun: str) -> Iterator[str]:
        words = self._singular(noun)
        yield from (" ".join(words[-2:]), words[-1])

    def key(self, noun: str) -> str:
        return self._singular(noun)[-1]

    def _singular(self, noun: str) -> list[str]:
        """The words up to the one that names the food: "chicken pieces" are chicken."""
        words = [*noun.split()[:-1], english_lemma(noun.split()[-1], "NOUN")]
        return words[:-1] if len(words) > 1 and self.is_in("part", words[-1]) else words

    def verb_is(self, verb_class: str, verb: str) -> bool:
        return any(
            self.is_in(verb_class, english_lemma(word, "VERB")) for word in self._words(verb)
        )

    def _words(self, text: str) -> list[str]:
        return WORD.findall(self.lower(text))

    def changed(self, noun: str, verb: str) -> str:
        lemmas = [english_lemma(word, "VERB") for word in self._words(verb)]
        bare = self.unchanged(noun)
        if len(lemmas) != 1 or not self.is_in("transforming", lemmas[0]):
            return noun
        if len(bare.split()) > 2 or regex.search(r"\w\wed ", bare):
            return noun
        return f"{_participle(lemmas[0])} {bare}"

    def unchanged(self, noun: str) -> str:
        *modifiers, head = noun.split()
        kept = [w for w in modifiers if not (w.endswith("ed") and self.verb_is("transforming", w))]
        return " ".join([*kept, head])

    def mixture(self, noun: str) -> str:
        *modifiers, head = self._singular(noun)
        if head == "mixture":
            return noun
        is_compound = modifiers and (self.is_in("compounding", head) or modifiers[-1] == "sweet")
        return " ".join([*(modifiers[-1:] if is_compound else []), head, "mixture"])

    def listing(self, nouns: Sequence[str]) -> str:
        return self.joined([f"the {noun}" for noun in nouns])

    def for_pronoun(self, site: MentionSite, nouns: Sequence[str]) -> Edit | None:
        word = self.lower(site.words)
        if (owner := regex.match(r"(?:its|their)\b", word)) and len(nouns) == 1:
            ending = "'" if nouns[0].endswith("s") else "'s"
            return Edit(site.start, site.start + owner.end(), self.listing(nouns) + ending)
        if not self.is_in("replaceable", word) or site.after[:1] in ("'", "’"):
            return None
        before, after = site.before[-1:], WORD.findall(site.after)[:1]
        if after and self.is_in("quantifiers", after[0]):
            return None
        is_subject = not before or self.is_in("subordinators", before[0])
        if is_subject or any(self.is_in("auxiliaries", word) for word in after):
            head = nouns[0].split()[-1]
            is_plural = len(nouns) > 1 or english_lemma(head, "NOUN") != head
            if is_plural != self.is_in("plurals", word):
                return None
        return Edit(site.start, site.end, self.listing(nouns))

    def for_zero(self, site: MentionSite, nouns: Sequence[str]) -> Edit | None:
        words = list(WORD.finditer(site.text, site.start, site.end))
        if not 0 < len(words) < 5 or self.verb_is("intransitive", site.words):
            return None
        if regex.search(r"(?<!e)ed$", words[0][0]) and words[0][0].lower() != "shred":
            return None  # A passive takes no object.
        at = site.end
        if self.verb_is("letting", words[0][0]) or self.is_in("particles", words[-1][0]):
            at = words[0].end()
        else:
            lead = regex.search(r"(\w+)(?: to)? $", site.text[site.free : site.start])
            if lead and self.verb_is("letting", lead[1]):
                at = site.free + lead.end(1)
        return Edit(at, at, self.listing(nouns))


def _participle(lemma: str) -> str:
    import lemminflect  # It is slow to load, and no other format should wait for it.

    return lemminflect.getInflection(lemma, "VBN")[0]
