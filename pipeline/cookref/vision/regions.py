"""Region proposals with text-aligned vectors."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from jaxtyping import Bool, Float
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence


class Regions(NamedTuple):
    """Of one frame, by falling objectness; or of a stack of bags. Boxes are fractions of the frame.

    A region's logit for a unit text vector is (cosine + shift) * scale.
    """

    xyxy: Float[Tensor, "... region 4"]
    objectness: Float[Tensor, "... region"]
    vector: Float[Tensor, "... region dim"]
    scale: Float[Tensor, "... region"]
    shift: Float[Tensor, "... region"]

    @property
    def is_real(self) -> Bool[Tensor, "... region"]:
        """Padding has no scale."""
        return self.scale > 0

    def logits(self, texts: Float[Tensor, "text dim"]) -> Float[Tensor, "text region"]:
        """The detector's own, for one frame."""
        return (texts @ self.vector.float().T + self.shift) * self.scale

    def top(self, count: int | None) -> "Regions":
        return Regions(*(column[:count] for column in self))


def joined(frames: Iterable[Regions]) -> Regions:
    return Regions(*map(torch.cat, zip(*frames, strict=True)))


def stacked(bags: Sequence[Regions], device: torch.device) -> Regions:
    columns = zip(*bags, strict=True)
    return Regions(*(pad_sequence(list(c), batch_first=True).to(device).float() for c in columns))
