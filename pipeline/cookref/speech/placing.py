"""Giving times to the steps of a recipe that has none."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cookref.recipe.records import Recipe, Segment
from cookref.speech.alignment import align


class Sight(NamedTuple):
    """What a video's pictures say of a recipe's steps."""

    times: list[float]
    duration_seconds: float
    likeness: NDArray[np.float32]  # Of each step to each frame.
    shown: NDArray[np.float32] | None = None  # Per step: the probability that the video shows it.


Place = Callable[[Recipe, Sight], Recipe]


def place(recipe: Recipe, sight: Sight) -> Recipe:
    between = (round((a + b) / 2, 3) for a, b in pairwise(sight.times))
    edges = [0.0, *between, round(sight.duration_seconds, 3)]
    timed = (
        replace(step, segment=Segment(edges[run.start], edges[run.stop], estimated=True))
        for step, run in zip(recipe.steps, align(sight.likeness), strict=True)
    )
    return replace(recipe, steps=tuple(timed))
