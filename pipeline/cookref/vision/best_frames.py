"""Choosing the frames that stand for each step."""

from collections.abc import Sequence
from dataclasses import dataclass

from jaxtyping import Float
from torch import Tensor

from cookref.recipe.records import Recipe


@dataclass(frozen=True, slots=True)
class Choice:
    best_seconds: float  # MMAR's frame: the one most like the instruction.
    thirds_seconds: tuple[float, ...]  # Find2Find's: one from each third of the segment.

    @property
    def times(self) -> list[float]:
        return sorted({self.best_seconds, *self.thirds_seconds})

    @property
    def key_times(self) -> list[float]:
        """Three at most: the best frame stands in for the third that is nearest to it."""
        _, *others = sorted(self.thirds_seconds, key=lambda time: abs(time - self.best_seconds))
        return [self.best_seconds, *others]


def choose_frames(
    recipe: Recipe,
    steps: Float[Tensor, "step dim"],
    times: Sequence[float],
    frames: Float[Tensor, "frame dim"],
) -> dict[int, Choice]:
    """By step number. A step with no frame in its segment is left out."""
    choices = {}
    for number, step in enumerate(recipe.steps):
        if step.segment and (inside := step.segment.among(times)):
            likeness = frames[inside.start : inside.stop].float() @ steps[number]
            best = inside[int(likeness.argmax())]
            thirds = {times[inside[(2 * third + 1) * len(inside) // 6]] for third in range(3)}
            choices[number] = Choice(times[best], tuple(sorted(thirds)))
    return choices
