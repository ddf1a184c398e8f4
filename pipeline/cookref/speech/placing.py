"""Giving times to the steps of a recipe that has none, from speech, pictures or both."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from cookref.recipe.records import Recipe, Segment
from cookref.speech.alignment import align, contrast
from cookref.speech.chain import chances
from cookref.speech.likeness import Likeness, compare
from cookref.speech.network import load_network
from cookref.speech.words import speech_of, step_words


class Sight(NamedTuple):
    """What a video's pictures say of a recipe's steps."""

    times: list[float]
    duration_seconds: float
    likeness: NDArray[np.float32]  # Of each step to each frame.
    shown: NDArray[np.float32] | None = None  # Per step: the probability that the video shows it.


Place = Callable[[Recipe, Sight], Recipe]

# By pictures alone, a step is not shown below the first, nor a recipe below the second on average.
# `shown` starts from even odds, but users mostly bring the right recipe.
_STEP_SHOWN, _RECIPE_SHOWN = 0.04, 0.1
_PICTURE_WEIGHT = 0.1  # Of a deviation in likeness, against the log odds that speech gives a tick.
_FEW_WORDS = 40  # A greeting or a jingle does not show what a video is about.


class _Support(NamedTuple):
    """Log odds over the threshold, which add up across speech and pictures. 0 is no opinion."""

    recipe: float
    steps: NDArray[np.float32]

    def plus(self, other: "_Support") -> "_Support":
        return _Support(self.recipe + other.recipe, self.steps + other.steps)

    def kept(self) -> list[int]:
        return np.flatnonzero(self.steps >= 0).tolist() if self.recipe >= 0 else []


def place(recipe: Recipe, sight: Sight | None, spoken: Recipe | None = None) -> Recipe:
    """`spoken` is what is said, as timed steps, however they are cut.

    A step that is not shown gets no segment. If the recipe does not belong, none does.
    """
    seen = _seen(sight, len(recipe.steps))
    if spoken is None:
        assert sight
        return _by_pictures(recipe, sight, seen.kept())
    speech = speech_of(spoken)
    duration = sight.duration_seconds if sight else speech.end_seconds
    same_language = recipe.language == spoken.language
    likeness = compare(step_words(recipe), speech, duration, same_language, load_network().rarity)
    heard = _heard(likeness)
    both = heard.plus(seen)
    if sight and heard.recipe < 0:  # The words may be of something else, such as a song's.
        is_seen = sight.shown is not None and sight.shown.mean() > 0.5
        if is_seen or both.recipe >= 0 or len(speech.seconds) < _FEW_WORDS:
            return _by_pictures(recipe, sight, seen.kept())
    return _by_speech(recipe, likeness, sight, both.kept())


def _heard(likeness: Likeness) -> _Support:
    network, same = load_network(), likeness.same_language
    steps, recipe = network.evidence(likeness)
    return _Support(float(network.belongs(recipe, same)), network.told(steps, same).numpy())


def _seen(sight: Sight | None, steps: int) -> _Support:
    if sight is None or sight.shown is None:
        return _Support(0, np.zeros(steps, np.float32))
    return _Support(
        float(_over(sight.shown.mean(), _RECIPE_SHOWN)), _over(sight.shown, _STEP_SHOWN)
    )


def _over(chance: NDArray[np.float32] | np.float32, threshold: float) -> NDArray[np.float32]:
    odds = np.clip(chance, 0.01, 0.99) / (1 - np.clip(chance, 0.01, 0.99))
    return np.asarray(np.log(odds * (1 - threshold) / threshold), np.float32)


def _by_pictures(recipe: Recipe, sight: Sight, kept: list[int]) -> Recipe:
    between = ((a + b) / 2 for a, b in pairwise(sight.times))
    edges = [0.0, *between, sight.duration_seconds]
    runs = align(sight.likeness[kept]) if kept else []
    return _timed(recipe, kept, ((edges[run.start], edges[run.stop]) for run in runs))


def _by_speech(recipe: Recipe, likeness: Likeness, sight: Sight | None, kept: list[int]) -> Recipe:
    if not kept:
        return _timed(recipe, [], [])
    scores = load_network().timing(likeness.features[kept])
    if sight:
        middles = (np.arange(scores.shape[2]) + 0.5) * likeness.tick_seconds
        seen = [np.interp(middles, sight.times, own) for own in contrast(sight.likeness[kept])]
        scores[:, 0] += _PICTURE_WEIGHT * torch.from_numpy(np.stack(seen))
    return _timed(recipe, kept, (chances(scores).spans() * likeness.tick_seconds).tolist())


def _timed(recipe: Recipe, kept: list[int], seconds: Iterable[Sequence[float]]) -> Recipe:
    bounds = ((round(start, 3), round(end, 3)) for start, end in seconds)
    segments = {
        number: Segment(start, end, estimated=True)
        for number, (start, end) in zip(kept, bounds, strict=True)
        if start < end
    }
    steps = (replace(step, segment=segments.get(n)) for n, step in enumerate(recipe.steps))
    return replace(recipe, steps=tuple(steps))
