"""When each word of a cue is said."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

import numpy as np

from cookref.reading.cues import Cue
from cookref.recipe.transcript import SpokenWord

_LONGEST_WORD_SECONDS = 1.0


def seconds_at(places: Sequence[float], known: Mapping[int, float]) -> list[float]:
    """Between the places in a text whose times are `known`, time runs evenly, and never back."""
    return np.interp(places, list(known), np.maximum.accumulate(list(known.values()))).tolist()


def spoken_words(cues: Sequence[Cue]) -> Iterator[SpokenWord]:
    for cue, after in zip_longest(cues, cues[1:]):
        # Automatic captions stay on the screen while the next are spoken.
        is_overlapped = after and cue.start_seconds < after.start_seconds < cue.end_seconds
        stop = after.start_seconds if after and is_overlapped else cue.end_seconds
        words = list(re.finditer(r"\S+", cue.lines[0]))
        known = {0: cue.start_seconds} | _stamped(cue, words) | {len(cue.lines[0]): stop}
        edges = [word.start() for word in words] + [len(cue.lines[0])]
        times = seconds_at(edges, known)
        for word, start, end in zip(words, times, times[1:], strict=False):
            if word.start() and word.start() in known:  # The rest of its time is silence.
                end = min(end, start + _LONGEST_WORD_SECONDS)
            yield SpokenWord(word[0], round(start, 3), round(end, 3))


def _stamped(cue: Cue, words: list[re.Match[str]]) -> dict[int, float]:
    """By offset. From the end, as the cue's first words may be repeats, which were dropped."""
    known, left = {}, [word[0] for word in reversed(words)]
    at = 0
    for text, seconds in reversed(cue.stamps):
        if cue.start_seconds <= seconds <= cue.end_seconds and text in left[at:]:
            at = left.index(text, at) + 1
            known[words[-at].start()] = seconds
    return dict(reversed(known.items()))
