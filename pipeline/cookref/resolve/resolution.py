"""What resolving returns."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from cookref.export.dataframe import to_table
from cookref.export.formats import render
from cookref.export.page import Exportable
from cookref.recipe.records import Recipe
from cookref.video.still import Still

if TYPE_CHECKING:
    import pandas as pd

    from cookref.export.format_names import Format


@dataclass(frozen=True)
class Resolution(Recipe):
    """A resolved recipe, with the frames that its boxes lie on."""

    stills: Mapping[float, Still] = field(default_factory=dict, repr=False, compare=False)
    video: Path | None = field(default=None, repr=False, compare=False)
    mismatch: str | None = field(default=None, compare=False)  # Why it is not the video's recipe.

    def export(self, format: "Format") -> str:
        """The text that `cookref resolve --format` prints."""
        return render([Exportable(self, self.stills, video=self.video)], format)

    def to_pandas(self) -> "pd.DataFrame":
        return to_table([self])

    def _repr_html_(self) -> str:
        page, height = html.escape(self.export("html")), min(800, 480 + 50 * len(self.steps))
        style = f"width:100%;height:{height}px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
