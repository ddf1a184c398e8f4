"""Estimating when each step happens, from how like each frame it is."""

import numpy as np
from numpy.typing import NDArray

# A frame belongs to no step unless it is this many deviations more like one than is usual.
_BACKGROUND = 0.3


def contrast(similarity: NDArray[np.float32]) -> NDArray[np.float32]:
    """A (step, frame) matrix in deviations from what is usual for the step and the frame."""
    scores = similarity - similarity.mean(axis=1, keepdims=True)
    if len(scores) > 2:
        scores = scores - scores.mean(axis=0)
    return scores / (scores.std() + 1e-6)


def align(similarity: NDArray[np.float32]) -> list[range]:
    """The best run of frames for each step, in order, from a (step, frame) matrix.

    Every step gets a frame at least. Frames may be left out around and between steps.
    """
    scores = contrast(similarity) - _BACKGROUND
    totals = np.pad(scores.cumsum(axis=1), ((0, 0), (1, 0)))
    # best[t] is the highest total of the steps so far within the first t frames.
    best, openings, closings = np.zeros(totals.shape[1]), [], []
    for total in totals:
        openings.append(best - total)
        closings.append(
            total
            + np.pad(np.maximum.accumulate(openings[-1])[:-1], (1, 0), constant_values=-np.inf)
        )
        best = np.maximum.accumulate(closings[-1])
    runs, limit = [], similarity.shape[1]
    for opening, closing in zip(openings[::-1], closings[::-1], strict=True):
        stop = int(closing[: limit + 1].argmax())
        limit = int(opening[:stop].argmax())
        runs.append(range(limit, stop))
    return runs[::-1]
