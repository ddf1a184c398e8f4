"""Giving times to the steps of a recipe that has none, from speech, pictures or both."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from cookref.recipe.records import Recipe, Segment
from cookref.speech.compared_words import speech_of, step_words
from cookref.speech.picture_alignment import align, contrast
from cookref.speech.placing_network import load_network
from cookref.speech.step_layouts import chances
from cookref.speech.step_similarity import StepSimilarity, compare


class PictureEvidence(NamedTuple):
    """What a video's pictures say of a recipe's steps."""

    times: list[float]
    duration_seconds: float
    similarity: NDArray[np.float32]  # Of each step to each frame.
    shown: NDArray[np.float32] | None = None  # Per step: the probability that the video shows it.


Place = Callable[[Recipe, PictureEvidence], Recipe]

# By pictures alone, a step is not shown below the first, nor a recipe below the second on average.
# `shown` starts from even odds, but users mostly bring the right recipe.
_STEP_SHOWN, _RECIPE_SHOWN = 0.04, 0.1
_PICTURE_WEIGHT = (
    0.1  # Of a deviation in similarity, against the log odds that speech gives a tick.
)
_FEW_WORDS = 40  # A greeting or a jingle does not show what a video is about.


class _Support(NamedTuple):
    """Log odds over the threshold, which add up across speech and pictures. 0 is no opinion."""

    recipe: float
    steps: NDArray[np.float32]

    def plus(self, other: "_Support") -> "_Support":
        return _Support(self.recipe + other.recipe, self.steps + other.steps)

    def kept(self) -> list[int]:
        return np.flatnonzero(self.steps >= 0).tolist() if self.recipe >= 0 else []


def place(
    recipe: Recipe, picture_evidence: PictureEvidence | None, spoken: Recipe | None = None
) -> Recipe:
    """`spoken` is what is said, as timed steps, however they are cut.

    A step that is not shown gets no segment. If the recipe does not belong, none does.
    """
    seen = _seen(picture_evidence, len(recipe.steps))
    if spoken is None:
        assert picture_evidence
        return _by_pictures(recipe, picture_evidence, seen.kept())
    speech = speech_of(spoken)
    duration = picture_evidence.duration_seconds if picture_evidence else speech.end_seconds
    same_language = recipe.language == spoken.language
    similarity = compare(step_words(recipe), speech, duration, same_language, load_network().rarity)
    heard = _heard(similarity)
    both = heard.plus(seen)
    if (
        picture_evidence and heard.recipe < 0
    ):  # The words may be of something else, such as a song's.
        is_seen = picture_evidence.shown is not None and picture_evidence.shown.mean() > 0.5
        if is_seen or both.recipe >= 0 or len(speech.seconds) < _FEW_WORDS:
            return _by_pictures(recipe, picture_evidence, seen.kept())
    return _by_speech(recipe, similarity, picture_evidence, both.kept())


def _heard(similarity: StepSimilarity) -> _Support:
    network, same = load_network(), similarity.same_language
    steps, recipe = network.evidence(similarity)
    return _Support(float(network.belongs(recipe, same)), network.told(steps, same).numpy())


def _seen(picture_evidence: PictureEvidence | None, steps: int) -> _Support:
    if picture_evidence is None or picture_evidence.shown is None:
        return _Support(0, np.zeros(steps, np.float32))
    return _Support(
        float(_over(picture_evidence.shown.mean(), _RECIPE_SHOWN)),
        _over(picture_evidence.shown, _STEP_SHOWN),
    )


def _over(chance: NDArray[np.float32] | np.float32, threshold: float) -> NDArray[np.float32]:
    odds = np.clip(chance, 0.01, 0.99) / (1 - np.clip(chance, 0.01, 0.99))
    return np.asarray(np.log(odds * (1 - threshold) / threshold), np.float32)


def _by_pictures(recipe: Recipe, picture_evidence: PictureEvidence, kept: list[int]) -> Recipe:
    between = ((a + b) / 2 for a, b in pairwise(picture_evidence.times))
    edges = [0.0, *between, picture_evidence.duration_seconds]
    runs = align(picture_evidence.similarity[kept]) if kept else []
    return _timed(recipe, kept, ((edges[run.start], edges[run.stop]) for run in runs))


def _by_speech(
    recipe: Recipe,
    similarity: StepSimilarity,
    picture_evidence: PictureEvidence | None,
    kept: list[int],
) -> Recipe:
    if not kept:
        return _timed(recipe, [], [])
    scores = load_network().timing(similarity.features[kept])
    if picture_evidence:
        middles = (np.arange(scores.shape[2]) + 0.5) * similarity.tick_seconds
        seen = [
            np.interp(middles, picture_evidence.times, own)
            for own in contrast(picture_evidence.similarity[kept])
        ]
        scores[:, 0] += _PICTURE_WEIGHT * torch.from_numpy(np.stack(seen))
    return _timed(recipe, kept, (chances(scores).spans() * similarity.tick_seconds).tolist())


def _timed(recipe: Recipe, kept: list[int], seconds: Iterable[Sequence[float]]) -> Recipe:
    bounds = ((round(start, 3), round(end, 3)) for start, end in seconds)
    segments = {
        number: Segment(start, end, estimated=True)
        for number, (start, end) in zip(kept, bounds, strict=True)
        if start < end
    }
    steps = (replace(step, segment=segments.get(n)) for n, step in enumerate(recipe.steps))
    return replace(recipe, steps=tuple(steps))
