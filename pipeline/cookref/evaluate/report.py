"""The HTML report, and how much of the scored data has video."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from cookref.evaluate.links import Pair, percent
from cookref.evaluate.mistakes import mistakes
from cookref.export.page import Sheet, to_html
from cookref.recipe.records import Recipe
from cookref.video.still import Still
from cookref.video.store import read_jpegs, read_sizes, sampled_times

# Keeps the page small enough to open, however many videos there are.
_MAX_STILLS = 300


def report_page(pairs: Sequence[Pair], frames: Mapping[str, Path], title: str) -> str:
    sheets, room = [], _MAX_STILLS
    for gold, predicted in sorted(pairs, key=lambda pair: pair[0].language != "en"):
        times = sorted({m.box.time_seconds for _, m in predicted.mentions() if m.box})[:room]
        room -= len(times)
        stills = {}
        if times:
            sizes, jpegs = read_sizes(frames[gold.id]), read_jpegs(frames[gold.id], times)
            stills = {
                time: Still(jpeg, *sizes[time]) for time, jpeg in zip(times, jpegs, strict=True)
            }
        sheets.append(Sheet(predicted, stills, mistakes(gold, predicted)))
    return to_html(sheets, title)


def video_coverage(recipes: Sequence[Recipe], frames: Mapping[str, Path]) -> float:
    """The percentage of steps that have a frame."""
    times = {
        id: sampled_times(frames[id]) for id in {recipe.id for recipe in recipes} if id in frames
    }
    seen = [
        bool(step.segment and step.segment.among(times.get(r.id, ())))
        for r in recipes
        for step in r.steps
    ]
    return percent(sum(seen), len(seen))
