"""Tracks as a COCO detection file, and the frames that it names."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from cookref.export.page import Exportable
from cookref.recipe.records import Box, Mention, Recipe
from cookref.store.files import atomic

FRAMES = "frames"


def to_coco(exportables: Sequence[Exportable], frames: str = FRAMES) -> str:
    """`frames` is the pictures' folder, as seen from the file's own."""
    images: dict[str, dict[str, Any]] = {}
    categories: dict[str, int] = {}
    annotations: list[dict[str, Any]] = []
    tracks = (
        (n, exportable, *own)
        for n, exportable in enumerate(exportables, 1)
        for own in _tracks(exportable.recipe)
    )
    for track_id, (number, exportable, step, mention, boxes) in enumerate(tracks, 1):
        phrase = exportable.recipe.steps[step].phrase(mention)
        category = categories.setdefault(_name(mention, phrase), len(categories) + 1)
        still = exportable.stills.get(mention.box.time_seconds) if mention.box else None
        for box in boxes:
            name = _file_name(frames, number, box.time_seconds)
            image = {"id": len(images) + 1, "file_name": name, "video_id": number}
            image |= {"width": still.width, "height": still.height} if still else {}
            image = images.setdefault(name, image | {"time_seconds": box.time_seconds})
            left, top, right, bottom = box.xyxy
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": image["id"],
                    "category_id": category,
                    "bbox": [left, top, right - left, bottom - top],
                    "area": (right - left) * (bottom - top),
                    "iscrowd": 0,
                    "score": box.score,
                    "track_id": track_id,
                    "step": step,
                    "mention": mention.id,
                    "phrase": phrase,
                }
            )
    content = {
        "info": {"description": "Boxes predicted by cookref"},
        "videos": [
            {"id": n, "name": exportable.recipe.id} for n, exportable in enumerate(exportables, 1)
        ],
        "images": list(images.values()),
        "categories": [{"id": id, "name": name} for name, id in categories.items()],
        "annotations": annotations,
    }
    # In ASCII, because pycocotools opens the file in the system's own encoding.
    return json.dumps(content) + "\n"


def write_frames(
    recipes: Iterable[tuple[Recipe, Path | None]], folder: str | Path, frames: str = FRAMES
) -> None:
    """From each recipe's video, at its own size. `folder` is where the COCO file lies."""
    from cookref.video.footage import open_footage

    for number, (recipe, video) in enumerate(recipes, 1):
        times = sorted({box.time_seconds for *_, boxes in _tracks(recipe) for box in boxes})
        if times and video:
            stills = open_footage({0.0: video}, "pyav").stills(times, max_height=None)
            for time, still in zip(times, stills, strict=True):
                with atomic(Path(folder, _file_name(frames, number, time))) as scratch:
                    scratch.write_bytes(still.jpeg)


def _tracks(recipe: Recipe) -> Iterator[tuple[int, Mention, tuple[Box, ...]]]:
    """A prediction from before there were tracks has only its box."""
    for step, mention in recipe.mentions():
        if mention.box:
            yield step, mention, mention.track or (mention.box,)


def _name(mention: Mention, phrase: str) -> str:
    if mention.kind == "nominal":
        return phrase.lower()
    return ", ".join(mention.ingredients).lower() or "unnamed"


def _file_name(frames: str, video: int, time: float) -> str:
    return f"{frames}/{video}/{round(time * 1000):08}.jpg"
