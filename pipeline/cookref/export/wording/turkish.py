"""Turkish: "[Soğanı] kavurun", and "[hamurun] üzerine"."""

from collections.abc import Iterator, Sequence

import regex

from cookref.export.wording.any_language import WORD, Edit, MentionSite, Wording

_HIGH_VOWEL = dict(zip("aâıeiîouûöü", "ıııiiiuuuüü", strict=True))
_SOFT = {"k": "ğ", "ç": "c", "p": "b"}
_HARD = {soft: hard for hard, soft in _SOFT.items()}
_ENDINGS = regex.compile(
    r"(?P<plural>l[ae]r)?(?:[sy]?[ıiuü])?(?:[yn]?[ıiuüae]|n?[dt][ae]n?|y?l[ae]|[ny]?[ıiuü]n)?"
)
# Of a stem that is not known, only the endings that seldom belong to a noun itself.
_SURE_ENDINGS = regex.compile(
    r"(?<=..l[ae]r)\w*$|(?<=..[aeıiouü])(?:s[ıiuü]n\w+|y[ıiuü]|(?<=o)ya|yl[ae]|n[ıiuü]n|d[ae]n)$"
    r"|(?<=..[^aeıioöuü])(?:[ıiuü]n[ıiuü]|[ıiuü]|l[ae]|[dt][ae]n)$"
)


class Turkish(Wording):
    def __init__(self, language: str) -> None:
        super().__init__(language)
        nouns = {*self._food_classes, *self.table["words"]["nouns"]}
        self._stems = {form: noun for noun in nouns for form in (self._softened(noun), noun)}

    def lower(self, text: str) -> str:
        return super().lower(text.replace("İ", "i").replace("I\u0307", "i").replace("I", "ı"))

    def capitalised(self, text: str) -> str:
        return super().capitalised(regex.sub("^i", "İ", text))

    def noun(self, phrase: str, entry: str | None) -> str:
        *others, last = WORD.findall(self.lower(phrase)) or ["kalan"]
        stem = self._stem(last)
        if entry and self.food_class(stem) not in ("group", "ingredients"):
            return " ".join(WORD.findall(self.lower(entry))[-3:]) or stem
        if others and self.food_class(stem) == "part":  # "hamurun yarısı"
            wholes = (self._stem(word) for word in others if word.endswith("n"))
            return next((whole for whole in wholes if whole in self._stems), stem)
        before = others[-1] if others and stem != last else ""
        if before in self._stems and self.food_class(before) != "part":  # "tavuk suyunu"
            return f"{before} {self._possessed(stem)}"
        return stem

    def _stem(self, word: str) -> str:
        """The word less its case, but still plural if it was."""
        for length in range(min(len(word), 20), 1, -1):
            if word[:length] in self._stems and (rest := _ENDINGS.fullmatch(word[length:])):
                return self._stems[word[:length]] + (rest["plural"] or "")
        stem = _SURE_ENDINGS.sub("", word)
        return stem if stem == word else stem[:-1] + _HARD.get(stem[-1], stem[-1])

    def heads(self, noun: str) -> Iterator[str]:
        yield from (" ".join(noun.split()[-2:]), self.key(noun))

    def key(self, noun: str) -> str:
        return regex.sub(r"(?<=..)l[ae]r$", "", self._stem(noun.split()[-1]))

    def verb_is(self, verb_class: str, verb: str) -> bool:
        return self.lower(verb).startswith(tuple(self.table["verbs"].get(verb_class, ())))

    def mixture(self, noun: str) -> str:
        if self.food_class(noun) == "mixture":
            return noun
        return f"{noun if self._is_compound(noun) else self.key(noun)} karışımı"

    def _softened(self, noun: str) -> str:
        """The stem before a vowel. Most words of one syllable keep their last consonant."""
        last = noun.split()[-1]
        if last in self.table["softened"]:
            return noun.removesuffix(last) + self.table["softened"][last]
        is_long = sum(letter in _HIGH_VOWEL for letter in last) > 1
        return noun[:-1] + _SOFT.get(noun[-1], noun[-1]) if is_long else noun

    def _is_compound(self, noun: str) -> bool:
        """Whether it ends in a possessive suffix, after which a case takes an n."""
        last = noun.split()[-1]
        is_suffixed = " " in noun and last not in self._stems
        return noun[-1] in "ıiuü" and (is_suffixed or self.is_in("compounds", last))

    def _possessed(self, noun: str) -> str:
        return noun if self._is_compound(noun) else self._suffixed(noun, "s", "I")

    def _suffixed(self, noun: str, buffer: str, suffix: str) -> str:
        """In `suffix`, I and A are the high and the low vowel that harmony chooses."""
        high = next((_HIGH_VOWEL[c] for c in reversed(noun) if c in _HIGH_VOWEL), "i")
        suffix = suffix.replace("I", high).replace("A", "a" if high in "ıu" else "e")
        if noun[-1] not in _HIGH_VOWEL:
            return self._softened(noun) + suffix
        if self._is_compound(noun):
            return f"{noun}n{suffix}"
        return noun + ("y" if noun.split()[-1] == "su" else buffer) + suffix

    def _declined(self, nouns: Sequence[str], case: str) -> str:
        """Only the last of a list takes the case."""
        *others, last = nouns
        if case == "instrumental":
            return f"{self.joined(nouns)} ile"
        if case != "nominative":
            buffer, suffix = self.table["cases"][case]
            last = self._suffixed(last, buffer, suffix)
        return self.joined([*others, last])

    def for_pronoun(self, site: MentionSite, nouns: Sequence[str]) -> Edit | None:
        word = self.lower(site.words)
        if word.startswith(tuple(self.table["words"]["places"])):
            return Edit(site.start, site.start, self._declined(nouns, "genitive"))
        if regex.match(r" d[ae]\b", site.after):
            return None  # The particle's vowel follows the pronoun's.
        for case, pronouns in self.table["pronouns"].items():
            if word in pronouns:
                return Edit(site.start, site.end, self._declined(nouns, case))
        return None

    def for_zero(self, site: MentionSite, nouns: Sequence[str]) -> Edit | None:
        if self.verb_is("intransitive", site.words):
            return None
        verb = self.lower(site.words)
        is_passive = regex.search(r"(?:[ıiuü]l|[aeıiuül]n)(?:[ıiuü]r|[ae]r[ae]k|[ıiuü]p)$", verb)
        at = self.clause_start(site)
        return Edit(at, at, self._declined(nouns, "nominative" if is_passive else "accusative"))
