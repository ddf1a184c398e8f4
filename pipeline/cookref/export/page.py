"""One self-contained HTML page for any number of recipes."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from cookref.export.markup import filled, jpeg_url
from cookref.export.page_parts import Parts, classes
from cookref.export.page_steps import passages
from cookref.recipe.flow import with_one_action_a_step
from cookref.recipe.records import Recipe
from cookref.video.still import Still


@dataclass(frozen=True, slots=True)
class Sheet:
    recipe: Recipe
    stills: Mapping[float, Still] = field(default_factory=dict)  # By time.
    video: Path | None = None  # A file, or a folder of frames.


def to_html(sheets: Sequence[Sheet], title: str | None = None, folder: Path = Path()) -> str:
    """`folder` is where the page will lie."""
    first = sheets[0].recipe if len(sheets) == 1 else None
    steps = (step for sheet in sheets for step in sheet.recipe.steps)
    return filled(
        "page.html",
        title=title or (first.title or first.id if first else f"{len(sheets)} recipes"),
        classes=classes,
        has_estimates=any(step.segment and step.segment.estimated for step in steps),
        articles=[_article(sheet, folder) for sheet in sheets],
    )


def _article(sheet: Sheet, folder: Path) -> dict[str, Any]:
    recipe = with_one_action_a_step(sheet.recipe)
    return {
        "recipe": recipe,
        "passages": passages(recipe),
        "parts": Parts(recipe),
        "footage": _footage(sheet, folder) if sheet.video or sheet.stills else None,
    }


def _footage(sheet: Sheet, folder: Path) -> dict[str, Any]:
    stills = [
        {"time": time, "url": jpeg_url(still.jpeg), "size": [still.width, still.height]}
        for time, still in sorted(sheet.stills.items())
    ]
    if sheet.video is None:
        return {"stills": stills, "problem": "This page was made without the video's path."}
    if sheet.video.is_dir():
        return {"stills": stills, "problem": "The video is a folder of frames, which cannot play."}
    path = _relative(sheet.video, folder)
    url = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    return {"stills": stills, "path": str(path), "url": url}


def _relative(video: Path, folder: Path) -> Path:
    try:
        return Path(os.path.relpath(video, folder))
    except ValueError:  # On Windows, no relative path leads to another drive.
        return video.absolute()
