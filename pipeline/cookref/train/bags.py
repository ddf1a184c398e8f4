"""The bags of regions that a localizer learns from: a step's own, and other videos'."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from cookref.errors import CookrefError
from cookref.recipe.flow import with_ingredients
from cookref.recipe.records import Recipe
from cookref.runtime.progress import notify
from cookref.vision.best_frames import FrameChoice
from cookref.vision.region_store import read_regions
from cookref.vision.regions import Regions, joined
from cookref.vision.step_store import read_choices

StepKey = tuple[str, int]  # A video's id, and a step's number.
_NEGATIVES = 3
_NEGATIVE_VIDEOS = 8  # For one batch, as each costs a file.


class Bag(NamedTuple):
    whole: Regions  # Of all the step's chosen frames.
    frame: Regions  # Find2Find's: of one frame, from a third drawn at random.


class Bags:
    """Regions are read for one batch at a time, so memory does not grow with the videos."""

    def __init__(
        self,
        recipes: Iterable[Recipe],
        best_frames: Mapping[str, Path],
        regions: Mapping[str, Path],
    ) -> None:
        self._regions = regions
        self._choices: dict[str, dict[int, FrameChoice]] = defaultdict(dict)
        self._entities: dict[StepKey, set[str]] = defaultdict(set)
        for recipe in (with_ingredients(own) for own in recipes if own.id in regions):
            # Translations share the thirds of a step, and one's best frame will do for all.
            chosen = read_choices(best_frames[recipe.id])[str(recipe.language)]
            self._choices[recipe.id] = chosen | self._choices[recipe.id]
            for step, mention in recipe.mentions():
                named = [recipe.steps[step].phrase(mention)] * (mention.kind == "nominal")
                heads = (phrase.lower().split()[-1] for phrase in (*named, *mention.ingredients))
                self._entities[recipe.id, step] |= {head[:5].rstrip("es") for head in heads}
        self._taught = self._with_negatives()

    def has_video(self, video_id: str) -> bool:
        return video_id in self._choices

    def teaches(self, step: StepKey) -> bool:
        """Whether the step has regions, and a negative somewhere in the training set."""
        return step in self._taught

    def negatives(self, steps: Sequence[StepKey], rng: random.Random) -> list[list[StepKey]]:
        """For each step, from a few videos drawn at random; from more only if those have none."""
        videos = rng.sample(list(self._choices), len(self._choices))
        drawn = []
        for step in steps:
            unlike: list[StepKey] = []
            for count, video in enumerate(videos, 1):
                unlike += self._unlike(step, video)
                if unlike and count >= _NEGATIVE_VIDEOS:
                    break
            drawn.append(rng.choices(unlike, k=_NEGATIVES))
        return drawn

    def read(self, steps: Iterable[StepKey], rng: random.Random) -> dict[StepKey, Bag]:
        bags = {}
        for video, own in groupby(sorted(set(steps)), lambda step: step[0]):
            by_time = read_regions(self._regions[video])
            for step in own:
                choice = self._choices[video][step[1]]
                whole = joined(by_time[time] for time in choice.times)
                bags[step] = Bag(whole, by_time[rng.choice(choice.thirds_seconds)])
        return bags

    def _unlike(self, step: StepKey, video: str) -> list[StepKey]:
        """The steps of another video that share no entity with this one."""
        others = ((video, number) for number in self._choices[video] if video != step[0])
        return [own for own in others if self._entities[step].isdisjoint(self._entities[own])]

    def _with_negatives(self) -> set[StepKey]:
        steps = [(video, number) for video, own in self._choices.items() for number in own]
        taught = {own for own in steps if any(self._unlike(own, video) for video in self._choices)}
        if not taught:
            raise CookrefError(
                "The localizer has no negatives to learn from: it needs two training videos with "
                "steps that share no entity. Add videos, or train none: "
                "-S model.localization=calibrated or none."
            )
        if untaught := len(steps) - len(taught):
            notify(
                f"{untaught} of {len(steps)} steps teach the localizer nothing: they share an "
                "entity with every step of the other training videos, and so have no negative."
            )
        return taught
