"""The HTML report, and how much of the scored data has video."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from cookref.corpus.conventions import Convention
from cookref.corpus.scored_boxes import GoldBox, by_video
from cookref.evaluate.box_mistakes import box_mistakes
from cookref.evaluate.box_scores import Answers
from cookref.evaluate.links import FAR_STEPS, Pair, percent
from cookref.evaluate.mistakes import COMPARED, Mistake, mistakes
from cookref.evaluate.score_tables import LANGUAGES, further_tables, headline_tables
from cookref.export.markup import filled
from cookref.recipe.records import Recipe
from cookref.video.store import read_jpegs, sampled_times

# These keep the page small enough to open, however many videos there are.
_MAX_PICTURES, _PICTURE_SIDE, _PICTURE_QUALITY = 400, 560, 70


class ScoredFrames(NamedTuple):
    """The split's gold boxes, every method's answers, and each video's table of frames."""

    boxes: Sequence[GoldBox]
    answers: Answers
    frames: Mapping[str, Path]


class _Entry(NamedTuple):
    recipe: Recipe
    mistakes: list[Mistake]
    pictures: dict[float, bytes]


def report_page(
    details: dict[str, Any],
    pairs: Sequence[Pair],
    conventions: Mapping[str, Convention],
    footage: ScoredFrames,
) -> str:
    compared = [pair for pair in pairs if conventions[pair[0].id] in COMPARED]
    entries = _entries(compared, conventions, footage)
    every = [mistake for entry in entries for mistake in entry.mistakes]
    languages = sorted({str(gold.language) for gold, _ in compared})
    return filled(
        "report.html",
        data=details["data"],
        headlines=headline_tables(details, pairs, conventions),
        further=further_tables(details),
        entries=entries,
        kinds=[kind for kind, _ in Counter(mistake.kind for mistake in every).most_common()],
        distances=sorted({_distance(mistake) for mistake in every}),
        distance=_distance,
        languages={code: LANGUAGES.get(code, code) for code in languages},
    )


def _entries(
    pairs: Sequence[Pair], conventions: Mapping[str, Convention], footage: ScoredFrames
) -> list[_Entry]:
    """The worst first, and so the first to get pictures."""
    boxes, entries = by_video(footage.boxes), []
    for gold, predicted in pairs:
        own = mistakes(gold, predicted, conventions[gold.id])
        if gold.language == "en":
            own += box_mistakes(gold, boxes[gold.id], footage.answers)
        entries.append(_Entry(gold, sorted(own, key=lambda mistake: mistake.subject), {}))
    entries.sort(key=lambda entry: -len(entry.mistakes))
    room = _MAX_PICTURES
    for recipe, own, pictures in entries:
        if times := [m.sighting.time_seconds for m in own if m.sighting][:room]:
            jpegs = read_jpegs(footage.frames[recipe.id], times)
            pictures.update(zip(times, map(_smaller, jpegs), strict=True))
            room -= len(times)
    return entries


def _distance(mistake: Mistake) -> str:
    if mistake.distance is None:
        return "none"
    steps = abs(mistake.distance)
    return f"{FAR_STEPS}+" if steps >= FAR_STEPS else str(steps)


def _smaller(jpeg: bytes) -> bytes:
    """Stored frames are kept nearly lossless, for the encoders."""
    picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    assert picture is not None
    scale = min(1, _PICTURE_SIDE / max(picture.shape))
    picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, _PICTURE_QUALITY))[1].tobytes()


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
