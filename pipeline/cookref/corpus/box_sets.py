"""The two public box sets, each in its own format: Finding It and YouCook2-BoundingBoxes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from cookref.corpus.json_files import read_json
from cookref.errors import CookrefError
from cookref.recipe.records import Recipe
from cookref.store.files import read_text

Source = Literal["finding-it", "youcook2-bb"]
State = Literal["visible", "occluded", "outside", "unusable"]
_FINDING_IT_FPS = 5


@dataclass(frozen=True, slots=True)
class TimedBox:
    time_seconds: float
    xyxy: tuple[float, float, float, float]
    state: State


@dataclass(frozen=True, slots=True)
class Track:
    """One object through one sentence. `phrase` is empty for a verb's unspoken object.

    YouCook2-BB's boxes are fractions of the frame. Finding It's are pixels of a frame at most
    360 high, which become fractions only once the video's size is known.
    """

    source: Source
    video_id: str
    sentence: str
    verb: str
    phrase: str | None  # None for other unspoken arguments, which the corpus does not mark.
    sightings: tuple[TimedBox, ...]


def read_tracks(path: Path, segments: Mapping[str, Recipe] | None) -> list[Track]:
    """`segments` is YouCook2's own annotation, without which YouCook2-BB has no times."""
    expected = "Finding It's gnding_annot_all.json or YouCook2-BB's annotation JSON"
    content = read_json(path, dict[str, Any], expected)
    try:
        if "database" not in content:
            return list(_finding_it(content, path))
        if segments is None:
            raise CookrefError(
                f"{path}: YouCook2-BB gives no times of its own. "
                "Set data.segments to youcookii_annotations_trainval.json."
            )
        return list(_youcook2_bb(content["database"], segments))
    except (LookupError, TypeError, ValueError, AttributeError, ZeroDivisionError) as error:
        raise CookrefError(f"{path}: an entry does not fit ({error!r}). Give {expected}.") from None


def sentence_files(path: Path) -> list[Path]:
    """Finding It keeps its sentences and phrases in a folder beside the boxes."""
    return sorted((path.parent / "RR").rglob("*.en.vtt"))


def _finding_it(content: dict[str, Any], path: Path) -> Iterator[Track]:
    files = {file.name.removesuffix(".en.vtt"): file for file in sentence_files(path)}
    if not files:
        raise CookrefError(f"{path}: Finding It's RR folder is missing. Put it beside this file.")
    for video_id, entities in content.items():
        _, *parts = re.split(r"(?m)^annot:", read_text(files[video_id]))
        actions = {int(re.findall(r"ACTID:\s*(\d+)", part)[0]): part for part in parts}
        for key, entity in entities.items():
            number, line, item = map(int, re.findall(r"\d+", key))
            action = actions[number]
            role, items = re.findall(r"(?m)^\[(\w*)[^\]]*\](.*)", action)[line]
            phrase = re.sub(r"\([^)]*\)", "", items).split(",")[item].strip()
            yield Track(
                "finding-it",
                video_id,
                action.splitlines()[0].strip(),
                "".join(re.findall(r"PRED:(.*)", action)[:1]).strip(),
                phrase if phrase or role == "DOBJ" else None,
                tuple(_finding_it_sighting(box) for box in entity["bboxes"]),
            )


def _finding_it_sighting(box: dict[str, Any]) -> TimedBox:
    time = (int(Path(box["img"]).stem) - 1) / _FINDING_IT_FPS
    x, y, width, height = (box["bbox"][name] for name in "xywh")
    if None in (x, y, width, height):
        return TimedBox(time, (0, 0, 0, 0), "unusable")
    return TimedBox(time, (x, y, x + width, y + height), "visible")


def _youcook2_bb(videos: dict[str, Any], segments: Mapping[str, Recipe]) -> Iterator[Track]:
    for video_id, video in videos.items():
        width, height = video["rwidth"], video["rheight"]
        for number, segment in video["segments"].items():
            step = segments[video_id].steps[int(number)]
            start = step.segment.start_seconds if step.segment else 0.0
            for thing in segment["objects"]:
                sightings = (
                    _youcook2_bb_sighting(box, start + second + 0.5, width, height)
                    for second, box in enumerate(thing["boxes"])
                )
                yield Track(
                    "youcook2-bb", video_id, step.text, "", thing["label"], tuple(sightings)
                )


def _youcook2_bb_sighting(box: dict[str, Any], time: float, width: int, height: int) -> TimedBox:
    xyxy = box["xtl"] / width, box["ytl"] / height, box["xbr"] / width, box["ybr"] / height
    if box["outside"]:
        return TimedBox(time, xyxy, "outside")
    return TimedBox(time, xyxy, "occluded" if box["occluded"] else "visible")
