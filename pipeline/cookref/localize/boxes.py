"""Attaching boxes to a recipe's mentions."""

from collections.abc import Mapping
from dataclasses import replace

from cookref.localize.localizers import Queries
from cookref.localize.locator import Locator
from cookref.recipe.records import Box, Recipe
from cookref.vision.best_frames import Choice
from cookref.vision.regions import Regions


def with_boxes(
    recipe: Recipe,
    locator: Locator,
    queries: Queries,
    choices: Mapping[int, Choice],
    regions: Mapping[float, Regions],
    sizes: Mapping[float, tuple[int, int]],
) -> Recipe:
    """Each mention is boxed in the frame of its step that shows it best, if any shows it."""
    boxed, first = [], 0
    for number, step in enumerate(recipe.steps):
        rows, first = slice(first, first + len(step.mentions)), first + len(step.mentions)
        times = (
            [time for time in choices[number].times if time in regions] if number in choices else []
        )
        if not times or not step.mentions:
            continue
        located = locator.locate(
            Queries(*(part[rows] for part in queries)), [regions[t] for t in times]
        )
        for mention, boxes, confidence in zip(step.mentions, *located, strict=True):
            frame = int(confidence.argmax())
            if confidence[frame] >= locator.threshold:
                pixels = boxes[frame] * boxes.new_tensor(sizes[times[frame]] * 2)
                left, top, right, bottom = pixels.round().int().tolist()
                box = Box(
                    times[frame], (left, top, right, bottom), round(float(confidence[frame]), 3)
                )
                boxed.append(replace(mention, box=box))
    return recipe.with_mentions(boxed)
