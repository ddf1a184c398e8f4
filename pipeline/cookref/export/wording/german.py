"""German: "[Den Teig] ruhen lassen", and "Fleisch [im Öl] anbraten" for "darin"."""

from collections.abc import Iterator, Sequence

import regex

from cookref.export.wording.any_language import WORD, Edit, MentionSite, Wording

_ARTICLES = {
    "masculine": {"nominative": "der", "accusative": "den", "dative": "dem"},
    "feminine": {"nominative": "die", "accusative": "die", "dative": "der"},
    "neuter": {"nominative": "das", "accusative": "das", "dative": "dem"},
    "plural": {"nominative": "die", "accusative": "die", "dative": "den"},
}
_CONTRACTIONS = {"in dem": "im", "zu dem": "zum", "zu der": "zur", "von dem": "vom"}


class German(Wording):
    def __init__(self, language: str) -> None:
        super().__init__(language)
        self._genders = {
            head: gender for gender, heads in self.table["genders"].items() for head in heads
        }

    def noun(self, phrase: str, entry: str | None) -> str:
        """Adjectives are left out, for they would have to be declined."""
        named: list[str] = []
        for word in WORD.findall(phrase.partition("(")[0]):
            if any(own[0].isupper() for own in named) and self.is_in("attaching", word):
                break
            if not word[0].isnumeric() and not self.is_in("amounts", word):
                named.append(word)
        if not named:
            return "Rest"
        word = next((own for own in reversed(named) if own[0].isupper()), named[-1].capitalize())
        if word.endswith("n") and self._gender(word[:-1], False) == "plural":
            return word[:-1]
        if regex.search(r"(?i)\b(des|eines)\b", phrase.partition(word)[0]):
            stems = (word.removesuffix("s"), word.removesuffix("es"))
            return next((stem for stem in stems if self._gender(stem, False)), stems[1])
        return word

    def heads(self, noun: str) -> Iterator[str]:
        word = self.lower(noun)
        for form in (word, regex.sub(r"(?<=[el])n$|(?<=[aoi])s$", "", word)):
            yield from (form[start:] for start in range(len(form) - 1))

    def key(self, noun: str) -> str:
        return regex.sub(r"(?:e?n|er?|s)$", "", self.lower(self._whole(noun)))

    def _whole(self, noun: str) -> str:
        """Less a last part that is only a shape: "Speck" for "Speckwürfel"."""
        return regex.sub(r"(?<=...)-?(?:\L<parts>)n?$", "", noun, parts=self.table["foods"]["part"])

    def food_class(self, noun: str) -> str | None:
        return super().food_class(self._whole(noun))

    def _gender(self, noun: str, guess: bool = True) -> str | None:
        """A compound has the gender of its last part."""
        word = self.lower(noun)
        endings = (word[start:] for start in range(len(word) - 1))
        if listed := next(filter(None, map(self._genders.get, endings)), None):
            return listed
        if guess and regex.search(r"(?<!ch)en$|e[lr]n$|[aot]s$", word):
            return "plural"
        return "feminine" if guess and word.endswith("e") else None

    def verb_is(self, verb_class: str, verb: str) -> bool:
        stems = self.table["verbs"].get(verb_class, ())
        return any(stem in self.lower(verb) for stem in stems)

    def mixture(self, noun: str) -> str:
        if self.food_class(noun) == "mixture":
            return noun
        noun = self._whole(noun)
        for head, form in self.table["in_compounds"].items():
            if self.lower(noun).endswith(head):
                return (noun[: -len(head)] + form).capitalize() + "mischung"
        is_weak = noun.endswith("e") and self._gender(noun) == "feminine"
        return regex.sub(r"(?<=el)n$", "", noun) + "n" * is_weak + "mischung"

    def _declined(self, nouns: Sequence[str], case: str) -> str:
        """A list, or a noun of unknown gender, has no article, as is usual in recipes."""
        gender = self._gender(nouns[0]) if len(nouns) == 1 else None
        if case == "dative":
            nouns = [
                noun + "n" * (self._gender(noun) == "plural" and noun[-1] not in "ns")
                for noun in nouns
            ]
        return f"{_ARTICLES[gender][case]} {nouns[0]}" if gender else self.joined(nouns)

    def for_pronoun(self, site: MentionSite, nouns: Sequence[str]) -> Edit | None:
        word, before = self.lower(site.words), site.before[-1:]
        clause = regex.split(r"[,.;!]| und ", site.text[site.end : site.end + 120])[0]
        if adverb := self.table["adverbs"].get(word):
            preposition, case = adverb
            if preposition == "auf" and self.verb_is("moving", " ".join([*site.before, clause])):
                case = "accusative"
            words = f"{preposition} {self._declined(nouns, case)}"
            long = " ".join(words.split()[:2])
            return Edit(site.start, site.end, words.replace(long, _CONTRACTIONS.get(long, long), 1))
        if not self.is_in("replaceable", word):
            return None
        after = WORD.findall(site.after)[:1]
        is_subject = any(self.is_in("subordinators", own) for own in before) or any(
            self.is_in("auxiliaries", own) for own in [*before, *after]
        )
        if word == "er" or (is_subject and word != "ihn"):
            is_plural = len(nouns) > 1 or self._gender(nouns[0]) == "plural"
            # "sie" is of either number, so only its verb tells.
            verbs = [own for own in [*before, *after] if self.is_in("auxiliaries", own)]
            verb = (verbs or WORD.findall(clause) or [""])[-1]
            if is_plural != (word in ("sie", "diese", "beide") and verb.endswith(("n", "sind"))):
                return None
            return Edit(site.start, site.end, self._declined(nouns, "nominative"))
        is_dative = word in ("ihm", "ihr", "ihnen") or any(self.is_in("dative", b) for b in before)
        case = "dative" if is_dative else "accusative"
        return Edit(site.start, site.end, self._declined(nouns, case))

    def for_zero(self, site: MentionSite, nouns: Sequence[str]) -> Edit | None:
        if self.verb_is("intransitive", site.words) or regex.search(
            r"(?i)\b(dem|zum|beim) $", site.text[site.free : site.start]
        ):
            return None  # "Vor dem Servieren" is a noun.
        if any(self.is_in("auxiliaries", word) for word in site.before):
            return None
        subject = regex.match(r" (du|Sie|wir|man|ich|ihr)\b", site.after)
        if subject or not self.lower(site.words).endswith("n"):
            at = site.end + (subject.end() if subject else 0)
        else:
            at = self.clause_start(site)
            if lead := regex.search(r"\b(du|Sie|wir|man|ich) ", site.text[at : site.start]):
                at += lead.end()
        return Edit(at, at, self._declined(nouns, "accusative"))
