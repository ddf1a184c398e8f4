"""cookref: what each phrase of a cooking video's instructions refers to, and where it is.

>>> import cookref
>>> cookref.load().resolve(["Peel an onion.", "Chop it."])  # doctest: +SKIP
"""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from cookref import video
from cookref.errors import CookrefError
from cookref.recipe.records import (
    Action,
    Antecedent,
    Box,
    Ingredient,
    Mention,
    Recipe,
    Segment,
    Step,
)
from cookref.store.shipped import SHIPPED_MODEL

if TYPE_CHECKING:
    from cookref.resolve.resolver import Resolver

__all__ = [
    "Action",
    "Antecedent",
    "Box",
    "CookrefError",
    "Ingredient",
    "Mention",
    "Recipe",
    "Segment",
    "Step",
    "load",
    "read",
    "video",
]


def load(
    model: str | PathLike[str] | None = None,
    encoder: str | None = None,
    speech_model: str | None = None,
) -> "Resolver":
    """The shipped model, or the one in a folder. `encoder` is a local copy of its text encoder.

    `speech_model` is a size of Whisper such as "base", a name on the hub, or a folder.
    """
    from cookref.resolve.resolver import Resolver

    return Resolver(SHIPPED_MODEL if model is None else Path(model), encoder, speech_model)


def read(path: str | PathLike[str], speech_model: str | None = None) -> list[Recipe]:
    """The recipes in any file or folder that `cookref resolve` reads. A video's is what it says."""
    from cookref.resolve.input_files import input_files, read_jobs

    jobs = [job for file in input_files(Path(path)) for job in read_jobs(file)]
    return [job.with_steps(speech_model) for job in jobs]
