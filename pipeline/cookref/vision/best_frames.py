"""Choosing the frames that stand for each step."""

from dataclasses import dataclass

from jaxtyping import Float
from torch import Tensor

from cookref.recipe.records import Recipe
from cookref.vision.glances import Glances, spread


@dataclass(frozen=True, slots=True)
class FrameChoice:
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
    recipe: Recipe, steps: Float[Tensor, "step dim"], glances: Glances
) -> dict[int, FrameChoice]:
    """By step number. A step with no frame in its segment is left out."""
    choices = {}
    for number, step in enumerate(recipe.steps):
        if step.segment and (own := glances.within(step.segment)).times:
            best = own.times[int((own.vectors @ steps[number]).argmax())]
            choices[number] = FrameChoice(best, tuple(sorted(set(spread(own.times, 3)))))
    return choices
