"""Attaching boxes and tracks to a recipe's mentions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cookref.localize.localizer import EmbeddedRecipe, Find, KeyFrame, Localizer
from cookref.localize.tracks import Sighting, follow
from cookref.recipe.records import Box, Mention, Recipe, Step
from cookref.runtime.progress import progress
from cookref.video.frame_changes import thumbnail
from cookref.vision.best_frames import FrameChoice
from cookref.vision.glances import Glances
from cookref.vision.key_frames import distinct_key_times


@dataclass(frozen=True, slots=True)
class VideoFrames:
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
    localizer: Localizer,
    embedded: EmbeddedRecipe,
    video_frames: VideoFrames,
    choices: Mapping[int, FrameChoice],
    given: bool,
) -> Recipe:
    """Each mention gets a track through its step, and as its box the surest of that track."""
    recipe, find = embedded.linked.recipe, localizer.finder(embedded)
    steps = [number for number in steps_to_box(recipe, given) if number in choices]
    boxed: list[Mention] = []
    for number in progress(steps, "Finding objects"):
        boxed += _tracked(
            recipe.steps[number], number, choices[number], find, video_frames, localizer
        )
    return recipe.with_mentions(boxed)


def _tracked(
    step: Step,
    number: int,
    choice: FrameChoice,
    find: Find,
    video_frames: VideoFrames,
    localizer: Localizer,
) -> Iterator[Mention]:
    segment = step.segment
    assert segment is not None
    times = [video_frames.times[row] for row in segment.among(video_frames.times)]
    frames = [thumbnail(video_frames.jpegs[time]) for time in times]
    keys = list(map(times.index, distinct_key_times(choice, video_frames.jpegs)))
    around = video_frames.glances.within(segment).vectors.mean(0)
    found = [find(number, video_frames.key_frame(times[key]), around) for key in keys]
    for row, mention in enumerate(step.mentions):
        sightings = [
            Sighting(key, xyxy[row].double().numpy(), float(confidence[row]))
            for key, (xyxy, confidence) in zip(keys, found, strict=True)
        ]
        track = {
            own.frame: _in_pixels(own, times[own.frame], video_frames)
            for own in follow(sightings, frames, localizer.threshold)
        }
        if seen := [track[key] for key in keys if key in track]:
            best = max(seen, key=lambda box: box.score)
            yield replace(mention, box=best, track=tuple(track.values()))


def _in_pixels(sighting: Sighting, time: float, video_frames: VideoFrames) -> Box:
    left, top, right, bottom = map(
        round, (sighting.xyxy * np.tile(video_frames.sizes[time], 2)).tolist()
    )
    return Box(time, (left, top, right, bottom), round(sighting.score, 3))
