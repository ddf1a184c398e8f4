"""Cutting captions that have no punctuation into sentences with times."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from cookref.recipe.records import Recipe, Segment, Step
from cookref.recipe.transcript import SpokenWord, Transcript
from cookref.text.words import Word

_LEAST_WORDS, _MOST_WORDS = 2, 50
# A cut too many costs less than talk left in a sentence that instructs.
_EAGERNESS = 1.0
_PER_SILENT_SECOND, _LONGEST_SILENCE = 1.5, 4
_CUES_ARE_STEPS = 0.45


def running_on(transcript: Transcript) -> Recipe:
    """All the words as one step, for the model to read."""
    text = " ".join(word.text for word in transcript.words)
    return Recipe(transcript.id, (Step(text),), transcript.language)


def in_sentences(
    transcript: Transcript, read: Sequence[Word], end_logits: NDArray[np.float32]
) -> Recipe:
    """`end_logits` say whether a sentence ends with each word that the model `read`."""
    words = transcript.words
    spaces = np.array(list(accumulate(len(word.text) + 1 for word in words)))
    last_read = np.searchsorted([word.start for word in read], spaces - 1) - 1
    silences = [after.start_seconds - own.end_seconds for own, after in pairwise(words)]
    logits = end_logits[last_read] + _PER_SILENT_SECOND * np.clip(
        [*silences, 0], 0, _LONGEST_SILENCE
    )
    steps = transcript.steps
    if not _cues_are_steps(transcript, logits):
        steps = tuple(_step(words[a:b]) for a, b in pairwise(_best_cuts(logits + _EAGERNESS)))
    return Recipe(transcript.id, steps, transcript.language, transcript.title)


def _cues_are_steps(transcript: Transcript, logits: NDArray[np.float32]) -> bool:
    """People who time their own steps write one to a cue, often with no full stop."""
    lasts = np.cumsum(transcript.cue_lengths[:-1], dtype=int) - 1
    are_capitals = all(transcript.words[last + 1].text[0].isupper() for last in lasts)
    if max(len(step.text.split()) for step in transcript.steps) > _MOST_WORDS:
        return False
    return are_capitals or np.mean(1 / (1 + np.exp(-logits[lasts]))) > _CUES_ARE_STEPS


def _best_cuts(gains: NDArray[np.float32]) -> list[int]:
    """The edges of the sentences, each of an allowed length, whose ends gain the most."""
    best, before = np.full(len(gains) + 1, -np.inf), np.zeros(len(gains) + 1, dtype=int)
    best[0] = 0
    for stop in range(_LEAST_WORDS, len(best)):
        first = max(stop - _MOST_WORDS, 0)
        before[stop] = first + best[first : stop - _LEAST_WORDS + 1].argmax()
        best[stop] = best[before[stop]] + gains[stop - 1]
    cuts = [len(gains)]
    while cuts[-1]:
        cuts.append(int(before[cuts[-1]]))
    return cuts[::-1]


def _step(words: Sequence[SpokenWord]) -> Step:
    start = words[0].start_seconds
    segment = Segment(start, max(words[-1].end_seconds, round(start + 0.001, 3)))
    return Step(" ".join(word.text for word in words), segment=segment)
