"""One self-contained HTML page for any number of recipes."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from cookref.export.markup import filled, jpeg_url
from cookref.export.page_parts import PageParts, classes
from cookref.export.page_steps import step_groups
from cookref.recipe.flow import with_one_action_a_step
from cookref.recipe.records import Recipe
from cookref.video.still import Still


@dataclass(frozen=True, slots=True)
class Exportable:
    recipe: Recipe
    stills: Mapping[float, Still] = field(default_factory=dict)  # By time.
    video: Path | None = None  # A file, or a folder of frames.


def to_html(
    exportables: Sequence[Exportable], title: str | None = None, folder: Path = Path()
) -> str:
    """`folder` is where the page will lie."""
    first = exportables[0].recipe if len(exportables) == 1 else None
    steps = (step for exportable in exportables for step in exportable.recipe.steps)
    return filled(
        "page.html",
        title=title or (first.title or first.id if first else f"{len(exportables)} recipes"),
        classes=classes,
        has_estimates=any(step.segment and step.segment.estimated for step in steps),
        articles=[_article(exportable, folder) for exportable in exportables],
    )


def _article(exportable: Exportable, folder: Path) -> dict[str, Any]:
    recipe = with_one_action_a_step(exportable.recipe)
    return {
        "recipe": recipe,
        "step_groups": step_groups(recipe),
        "parts": PageParts(recipe),
        "footage": _footage(exportable, folder) if exportable.video or exportable.stills else None,
    }


def _footage(exportable: Exportable, folder: Path) -> dict[str, Any]:
    stills = [
        {"time": time, "url": jpeg_url(still.jpeg), "size": [still.width, still.height]}
        for time, still in sorted(exportable.stills.items())
    ]
    if exportable.video is None:
        return {"stills": stills, "problem": "This page was made without the video's path."}
    if exportable.video.is_dir():
        return {"stills": stills, "problem": "The video is a folder of frames, which cannot play."}
    path = _relative(exportable.video, folder)
    url = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    return {"stills": stills, "path": str(path), "url": url}


def _relative(video: Path, folder: Path) -> Path:
    try:
        return Path(os.path.relpath(video, folder))
    except ValueError:  # On Windows, no relative path leads to another drive.
        return video.absolute()
