"""A food's name in its dictionary form."""

from functools import lru_cache


@lru_cache(maxsize=10_000)
def plain_name(phrase: str, language: str | None) -> str:
    """ "Cherry Tomatoes" is "cherry tomato". Turkish lists are in the singular already."""
    *rest, head = phrase.split()
    if language == "en":
        from lemminflect import getAllLemmas, getAllLemmasOOV

        head = head.lower()
        guesses = getAllLemmasOOV(head, "NOUN") if head.endswith("s") else {}
        lemmas = (getAllLemmas(head, "NOUN") or guesses).get("NOUN", [head])
        head = max(lemmas, key=lambda lemma: lemma.endswith("f"))  # Leaf, not leave.
        return " ".join([*map(str.lower, rest), head])
    if language == "de" and not rest:  # An adjective would have to be declined with it.
        from simplemma import lemmatize

        lemma = lemmatize(head, "de")
        return lemma if lemma[0].isupper() else head
    return " ".join([*rest, head])
