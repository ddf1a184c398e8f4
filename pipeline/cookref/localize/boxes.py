"""Attaching boxes and tracks to a recipe's mentions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cookref.localize.locator import Find, KeyFrame, Locator, Reading
from cookref.localize.tracks import Sighting, follow
from cookref.recipe.records import Box, Mention, Recipe, Step
from cookref.runtime.progress import progress
from cookref.video.changes import thumbnail
from cookref.vision.best_frames import Choice
from cookref.vision.glances import Glances
from cookref.vision.key_frames import distinct_key_times


@dataclass(frozen=True, slots=True)
class Film:
    """What is known of one video's frames, by their times."""

    times: Sequence[float]  # Of the sampled frames.
    jpegs: Mapping[float, bytes]
    sizes: Mapping[float, tuple[int, int]]
    glances: Glances
    key_frame: Callable[[float], KeyFrame]


def steps_to_box(recipe: Recipe, given_mentions: bool) -> list[int]:
    """Talk has no actions, and the video does not show what it names."""
    steps = enumerate(recipe.steps)
    return [n for n, step in steps if step.mentions and (step.actions or given_mentions)]


def with_boxes(
    locator: Locator, reading: Reading, film: Film, choices: Mapping[int, Choice], given: bool
) -> Recipe:
    """Each mention gets a track through its step, and as its box the surest of that track."""
    recipe, find = reading.linked.recipe, locator.finder(reading)
    steps = [number for number in steps_to_box(recipe, given) if number in choices]
    boxed: list[Mention] = []
    for number in progress(steps, "Finding objects"):
        boxed += _tracked(recipe.steps[number], number, choices[number], find, film, locator)
    return recipe.with_mentions(boxed)


def _tracked(
    step: Step, number: int, choice: Choice, find: Find, film: Film, locator: Locator
) -> Iterator[Mention]:
    segment = step.segment
    assert segment is not None
    times = [film.times[row] for row in segment.among(film.times)]
    frames = [thumbnail(film.jpegs[time]) for time in times]
    keys = list(map(times.index, distinct_key_times(choice, film.jpegs)))
    around = film.glances.within(segment).vectors.mean(0)
    found = [find(number, film.key_frame(times[key]), around) for key in keys]
    for row, mention in enumerate(step.mentions):
        sightings = [
            Sighting(key, xyxy[row].double().numpy(), float(confidence[row]))
            for key, (xyxy, confidence) in zip(keys, found, strict=True)
        ]
        track = {
            own.frame: _in_pixels(own, times[own.frame], film)
            for own in follow(sightings, frames, locator.threshold)
        }
        if seen := [track[key] for key in keys if key in track]:
            best = max(seen, key=lambda box: box.score)
            yield replace(mention, box=best, track=tuple(track.values()))


def _in_pixels(sighting: Sighting, time: float, film: Film) -> Box:
    left, top, right, bottom = map(round, (sighting.xyxy * np.tile(film.sizes[time], 2)).tolist())
    return Box(time, (left, top, right, bottom), round(sighting.score, 3))
