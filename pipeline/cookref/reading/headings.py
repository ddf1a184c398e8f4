"""What a line announces: the ingredients, the steps, a note, or a fact about the recipe."""

import re
from typing import Literal

from cookref.reading.lines import Line
from cookref.reading.word_classes import is_word, words_of

Topic = Literal["ingredients", "steps", "note", "other"]
_TOPICS: tuple[Topic, ...] = ("ingredients", "steps", "note", "other")
_LABEL = re.compile(r"(?P<label>[^:]{1,40}?)(?::| [-\u2013\u2014] )\s*(?P<rest>.*)")
_DURATION = re.compile(
    r"(?:\w+\.? )?\d[\d\s.,/\u2013-]*"
    r"(?:mins?|minute[ns]?|h|hrs?|hours?|std|stunden?|dk|dakika|saat)\b",
    re.IGNORECASE,
)
_TIMED = re.compile(r"(\D{1,30}?) (?:ca\. |about )?(\d.*)")


def topic_of(line: Line) -> Topic | None:
    """For a heading such as "Method", "Zutaten für 4 Personen" or "Sauce ingredients:"."""
    if len(line.text) > 80 or re.search(r": *\w", line.text):
        return None
    words = words_of(re.sub(r"\(.*", "", line.text))
    is_marked = line.marker == "heading" or line.text.endswith((":", "?"))
    if not is_marked and (
        line.is_sentence or line.marker or (line.text[0].islower() and len(words) > 1)
    ):
        return None
    for cut in range(1, min(len(words), 4) + 1):
        subject = words[cut:]
        is_tied = subject and (is_word("tie", subject[0]) or (cut == 1 and subject[0].isdecimal()))
        for topic in _TOPICS:
            # "Tip on to a board" and "Hint of salt" head no note.
            may_be_tied = is_marked or topic != "note"
            if (not subject or (is_tied and may_be_tied)) and is_word(topic, " ".join(words[:cut])):
                return topic
    if line.marker in ("bullet", "number"):
        return None
    # After other words it takes more: "Mix the dry ingredients:" is a step.
    is_turkish = any(word.lower() in ("için", "tarifi", "tarifinin", "nasıl") for word in words)
    if is_turkish or (
        len(words) == 2 and (is_marked or line.text.istitle() or line.text.isupper())
    ):
        for topic in ("ingredients", "steps"):
            if any(is_word(topic, " ".join(words[-cut:])) for cut in (1, 2)):
                return topic
    return None


def split_label(text: str) -> tuple[str, str]:
    """The words before the colon of "Tip: use less salt", and the text after it."""
    match = _LABEL.match(text)
    return (
        (" ".join(words_of(re.sub(r"\(.*", "", match["label"]))), match["rest"])
        if match
        else ("", "")
    )


def is_remark(text: str) -> bool:
    """Such as "Note: it keeps", "(Tip 2: less salt)" or "[!TIP] Less salt"."""
    label, rest = split_label(text.lstrip("("))
    label = label.rstrip("0123456789 ")
    is_labelled = bool(rest) and (is_word("note", label) or is_word("other", label))
    return is_labelled or text.startswith("[!")


def is_fact(line: Line) -> bool:
    """Such as "Prep time: 10 min", "Serves 4" or "Adapted from a friend"."""
    label, rest = split_label(line.text)
    words = words_of(line.text[:200])
    if line.marker == "number" or not words:
        return False
    if is_word("credit", " ".join(words[:2])):
        return True
    if is_word("fact", label) and rest:
        return not line.is_sentence or len(rest.split()) < 5
    if is_word("steps", label) or is_word("timed", label):
        return is_duration(rest)
    # Copied from a page's table, a fact has no colon: "Arbeitszeit ca. 20 Minuten".
    timed = _TIMED.match(line.text)
    if timed and is_word("fact", " ".join(words_of(timed[1]))):
        is_prose = line.is_sentence or ". " in timed[2] or len(words) > 8
        return is_duration(timed[2]) or not is_prose
    is_counted = len(words) < 6 and any(word.isdecimal() for word in words[:3])
    counts_people = words[0].isdecimal() or is_word("part", words[0])
    return is_counted and is_word("servings", words[-1] if counts_people else words[0])


def is_duration(text: str) -> bool:
    return len(text.split()) < 5 and bool(_DURATION.match(text))


def names_part(line: Line) -> bool:
    """Such as "For the sauce:" or "Sos için"."""
    words = words_of(line.text[:200])
    is_label = line.text.endswith(":") or not (line.marker or line.is_sentence or len(words) > 4)
    is_short = 1 < len(words) <= 6 and not re.search(r",|: ", line.text)
    return is_label and is_short and (is_word("part", words[0]) or is_word("part", words[-1]))
