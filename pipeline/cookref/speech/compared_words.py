"""The words of a recipe and of captions, in the form in which they are compared."""

from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor

from cookref.reading.word_times import seconds_at
from cookref.recipe.records import Recipe
from cookref.speech.word_vectors import word_vectors
from cookref.text.words import split_words

# A caption often stays on screen long after its last word.
_LONGEST_WORD_SECONDS = 0.6


class ComparedWords(NamedTuple):
    forms: list[str]
    vectors: Float[Tensor, "word dim"]


class Speech(NamedTuple):
    """All that is said in a video."""

    words: ComparedWords
    seconds: Float[Tensor, " word"]
    end_seconds: float


def step_words(recipe: Recipe) -> list[ComparedWords]:
    forms = _forms(recipe)
    return list(map(ComparedWords, forms, word_vectors(forms)))


def speech_of(spoken: Recipe) -> Speech:
    """Of the steps that have times."""
    forms, seconds, end = [], [], 0.0
    for step, own in zip(spoken.steps, _forms(spoken), strict=True):
        if segment := step.segment:
            start = segment.start_seconds
            stop = min(segment.end_seconds, start + len(own) * _LONGEST_WORD_SECONDS)
            forms += own
            seconds += seconds_at([n + 0.5 for n in range(len(own))], {0: start, len(own): stop})
            end = max(end, segment.end_seconds)
    return Speech(ComparedWords(forms, word_vectors([forms])[0]), torch.tensor(seconds), end)


def _forms(recipe: Recipe) -> list[list[str]]:
    """Without punctuation, unless a step has nothing else."""
    return [
        [word.form for word in words if any(map(str.isalnum, word.form))] or ["."]
        for words in split_words([step.text for step in recipe.steps])
    ]
