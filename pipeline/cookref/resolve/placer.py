"""Placing one recipe, and telling the user what could not be placed."""

from cookref.recipe.records import Recipe
from cookref.runtime.progress import notify
from cookref.speech.placing import PictureEvidence, place


class Placer:
    """`mismatch` is set if the recipe turns out not to belong to `source`."""

    def __init__(self, spoken: Recipe | None, source: str) -> None:
        self._spoken, self._source = spoken, source
        self.mismatch: str | None = None

    def place(self, recipe: Recipe, picture_evidence: PictureEvidence | None = None) -> Recipe:
        if picture_evidence is None and self._spoken is None:
            return recipe
        placed = place(recipe, picture_evidence, self._spoken)
        untimed = [str(n) for n, step in enumerate(placed.steps, start=1) if not step.segment]
        if len(untimed) == len(placed.steps):
            self.mismatch = (
                f"{recipe.id} does not belong to {self._source}, so it gets no times and no boxes. "
                "Check that both are of one dish, or give the steps' times as subtitles."
            )
            notify(self.mismatch)
        elif untimed:
            notify(f"{self._source}: not shown, and so given no time: step {', '.join(untimed)}.")
        return placed
