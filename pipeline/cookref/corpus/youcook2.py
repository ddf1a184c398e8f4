"""YouCook2's own annotation JSON: each video's segments and their sentences."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, FiniteFloat

from cookref.corpus.json_files import read_json
from cookref.recipe.records import Recipe, Segment, Step

EXPECTED = "YouCook2's annotation JSON"


class _Annotation(BaseModel):
    segment: tuple[FiniteFloat, FiniteFloat]
    id: int
    sentence: str


class _Video(BaseModel):
    annotations: list[_Annotation]
    recipe_type: str | int | None = None


class YouCook2(BaseModel):
    database: dict[str, _Video]

    def recipes(self) -> list[Recipe]:
        """A step's number is its segment id."""
        return [
            Recipe(video_id, tuple(map(_step, sorted(video.annotations, key=lambda a: a.id))), "en")
            for video_id, video in self.database.items()
        ]

    def dishes(self) -> dict[str, str]:
        """Which dish each video cooks."""
        return {id: str(video.recipe_type or id) for id, video in self.database.items()}

    @classmethod
    def read(cls, path: Path) -> Self:
        return read_json(path, cls, EXPECTED)


def read_youcook2(path: Path) -> dict[str, Recipe]:
    return {recipe.id: recipe for recipe in YouCook2.read(path).recipes()}


def _step(annotation: _Annotation) -> Step:
    start, end = annotation.segment
    return Step(annotation.sentence, segment=Segment(start, end) if 0 <= start < end else None)
