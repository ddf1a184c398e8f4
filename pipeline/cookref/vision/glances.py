"""The sampled frames that get a vector."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor

from cookref.recipe.records import Segment

LEAST_GLANCES = 3


class Glances(NamedTuple):
    times: list[float]  # Ascending.
    vectors: Float[Tensor, "frame dim"]

    def at(self, times: Iterable[float]) -> Float[Tensor, "time dim"]:
        return self.vectors[list(map(self.times.index, times))]

    def within(self, segment: Segment) -> "Glances":
        inside = segment.among(self.times)
        return Glances(self.times[inside.start : inside.stop], self.vectors[list(inside)])

    def joined(self, other: "Glances") -> "Glances":
        times = self.times + other.times
        order = sorted(range(len(times)), key=times.__getitem__)
        return Glances(sorted(times), torch.cat([self.vectors, other.vectors])[order])


def glance_times(
    times: Sequence[float], segments: Iterable[Segment], every: int, least: int = LEAST_GLANCES
) -> list[float]:
    """One in `every`, evenly spread in each segment."""
    chosen = set()
    for segment in segments:
        inside = [times[row] for row in segment.among(times)]
        chosen.update(spread(inside, min(max(round(len(inside) / every), least), len(inside))))
    return sorted(chosen)


def spread(times: Sequence[float], count: int) -> list[float]:
    """The middle one of each of `count` equal parts. Where there are too few, some come again."""
    return [times[(2 * part + 1) * len(times) // (2 * count)] for part in range(count)]
