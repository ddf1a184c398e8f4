"""Words in their dictionary form. Each dictionary is slow to load, so it waits for a need."""

import re
from functools import lru_cache
from typing import Literal


@lru_cache(maxsize=10_000)
def plain_name(phrase: str, language: str | None) -> str:
    """ "Cherry Tomatoes" is "cherry tomato". Turkish lists are in the singular already."""
    *rest, head = (phrase.lower() if language == "en" else phrase).split()
    if language == "en":
        head = english_lemma(head, "NOUN")
    elif language == "de" and not rest:  # An adjective would have to be declined with it.
        from simplemma import lemmatize

        lemma = lemmatize(head, "de", low_memory=True)
        head = lemma if lemma[0].isupper() else head
    return " ".join([*rest, head])


@lru_cache(maxsize=10_000)
def english_lemma(word: str, part_of_speech: Literal["NOUN", "VERB"]) -> str:
    """Of a word in lower case."""
    if part_of_speech == "NOUN" and not word.endswith("s"):
        return word
    from lemminflect import getAllLemmas

    if lemmas := getAllLemmas(word, part_of_speech).get(part_of_speech):
        others = (lemma for lemma in lemmas if lemma != word)
        return max(others, key=lambda lemma: lemma.endswith("f"), default=word)  # Leaf, not leave.
    if part_of_speech == "VERB":
        return word
    return re.sub(r"(?<=[^su])s$", "", word.replace("berries", "berry"))


def stem(word: str) -> str:
    """For any language, and for transcripts, which misspell the ends of words."""
    return word.casefold()[:4]
