"""When each word of a cue is said."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from cookref.reading.cues import Cue
from cookref.recipe.transcript import SpokenWord

_LONGEST_WORD_SECONDS = 1.0


def spoken_words(cues: Sequence[Cue]) -> Iterator[SpokenWord]:
    """Between the times that a cue gives for its words, time runs evenly over the text."""
    for cue, after in zip_longest(cues, cues[1:]):
        # Automatic captions stay on the screen while the next are spoken.
        is_overlapped = after and cue.start_seconds < after.start_seconds < cue.end_seconds
        stop = after.start_seconds if after and is_overlapped else cue.end_seconds
        words = list(re.finditer(r"\S+", cue.lines[0]))
        known = {0: cue.start_seconds} | _stamped(cue, words) | {len(cue.lines[0]): stop}
        edges = [word.start() for word in words] + [len(cue.lines[0])]
        times = np.interp(edges, list(known), np.maximum.accumulate(list(known.values())))
        for word, start, end in zip(words, times, times[1:], strict=False):
            if word.start() and word.start() in known:  # The rest of its time is silence.
                end = min(end, start + _LONGEST_WORD_SECONDS)
            yield SpokenWord(word[0], round(float(start), 3), round(float(end), 3))


def _stamped(cue: Cue, words: list[re.Match[str]]) -> dict[int, float]:
    """By offset. From the end, as the cue's first words may be repeats, which were dropped."""
    known, left = {}, [word[0] for word in reversed(words)]
    at = 0
    for text, seconds in reversed(cue.stamps):
        if cue.start_seconds <= seconds <= cue.end_seconds and text in left[at:]:
            at = left.index(text, at) + 1
            known[words[-at].start()] = seconds
    return dict(reversed(known.items()))
