"""Steps in order, each a run of ticks, with gaps allowed: the sum over all such layouts."""

from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import normalize, pad

# For each tick: that a step holds it, that a step begins with it, and that one ends with it.
Scores = Float[Tensor, "step 3 tick"]
_NEVER = -1e9  # Finite, so that gradients are.
_SHARPNESS = 12


class Chances(NamedTuple):
    """Log probabilities of each step's first and last tick."""

    first: Float[Tensor, "step tick"]
    last: Float[Tensor, "step tick"]

    @property
    def inside(self) -> Float[Tensor, "step tick"]:
        """The probability that the step holds the tick."""
        first, last = self.first.exp(), self.last.exp()
        return ((first - last).cumsum(1) + last).clamp(0, 1)

    def spans(self) -> Float[Tensor, "step 2"]:
        """Start and end in ticks: about as long as is likely, and centred where it is surest."""
        first, last = (
            (own.exp().cumsum(1) < 0.5).sum(1) for own in self
        )  # Medians keep the order.
        peaks = normalize((self.inside / self.inside.amax(1, keepdim=True)) ** _SHARPNESS, p=1)
        middles = (peaks @ torch.arange(peaks.shape[1]).double()).clamp(first, last) + 0.5
        halves = (last + 1 - first).double() / 2
        # Neighbours that would overlap shrink, as does a step that would jut out of the video.
        ends = pad(pad(middles, (1, 0)), (0, 1), value=peaks.shape[1])
        room = (ends.diff() / (pad(halves, (1, 0)) + pad(halves, (0, 1)))).clamp(max=1)
        halves = halves * torch.minimum(room[:-1], room[1:])
        return torch.stack([middles - halves, middles + halves], 1).clamp(min=0)


def chances(scores: Scores) -> Chances:
    """Forward and backward. There must be a tick for each step."""
    holds, begins, ends = scores.double().unbind(1)
    before, through = _forward(holds, begins, ends)
    flipped = _forward(holds.flip(0, 1), ends.flip(0, 1), begins.flip(0, 1))
    after, onward = (own.flip(0, 1) for own in flipped)
    return Chances((before + onward).log_softmax(1), (through + after).log_softmax(1))


def _forward(holds: Tensor, begins: Tensor, ends: Tensor) -> tuple[Tensor, Tensor]:
    """Log totals: of the earlier steps before each tick, and of this one too if it ends there."""
    totals = holds.cumsum(1)
    opening, closing = begins + holds - totals, ends + totals
    before, through = [torch.zeros_like(holds[0])], []
    for opens, closes in zip(opening, closing, strict=True):
        through.append(closes + (before[-1] + opens).logcumsumexp(0))
        before.append(pad(through[-1].logcumsumexp(0)[:-1], (1, 0), value=_NEVER))
    return torch.stack(before[:-1]), torch.stack(through)
