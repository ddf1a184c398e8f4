"""Bootstrap intervals. Whole videos are resampled, as their links and boxes are not independent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_RESAMPLES = 2000
Fractions = Sequence[tuple[float, float]]  # Per video, the numerator and denominator of a score.


def interval(fractions: Fractions) -> list[float]:
    """The 95% interval of the pooled score, in percent."""
    return _middle(_resampled(fractions))


def paired(ours: Fractions, theirs: Fractions) -> dict[str, Any]:
    """The difference on the same videos, its 95% interval, and a two-sided p-value."""
    differences = _resampled(ours) - _resampled(theirs)
    tail = min((differences <= 0).sum(), (differences >= 0).sum())
    return {
        "difference": round(float(_pooled(np.array(ours)) - _pooled(np.array(theirs))), 2),
        "interval": _middle(differences),
        "p": round(min(1.0, 2 * (int(tail) + 1) / (_RESAMPLES + 1)), 4),
    }


def _resampled(fractions: Fractions) -> NDArray[np.float64]:
    # The same seed draws the same videos for both sides of a paired test.
    draws = np.random.default_rng(0).integers(len(fractions), size=(_RESAMPLES, len(fractions)))
    return _pooled(np.array(fractions, dtype=float)[draws])


def _pooled(fractions: NDArray[Any]) -> NDArray[np.float64]:
    totals = fractions.sum(axis=-2)
    return np.asarray(100 * totals[..., 0] / np.maximum(totals[..., 1], 1))


def _middle(scores: NDArray[np.float64]) -> list[float]:
    return [round(float(bound), 2) for bound in np.percentile(scores, [2.5, 97.5])]
