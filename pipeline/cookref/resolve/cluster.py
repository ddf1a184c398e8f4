"""Resolving many recipes in parts, in this process or on a cluster."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from cookref.errors import CookrefError
from cookref.recipe.records import Recipe
from cookref.resolve.resolution import Resolution
from cookref.resolve.resolver import Mentions, Resolver
from cookref.runtime.executor import RunParams, run_all
from cookref.runtime.hub import MissingModelError, local_folder
from cookref.store.shipped import SHIPPED_MODEL

Outcome = Resolution | CookrefError
_RECIPES_PER_PART = 64
_load = cache(Resolver)


def resolve_all(
    folder: Path | None,
    encoder: str | None,
    recipes: Sequence[Recipe],
    videos: Sequence[Path | None],
    mentions: Mentions,
    run: RunParams,
) -> Iterator[Outcome]:
    """Each recipe's result or its own fault, in order, as they finish."""
    if run.executor == "ray":  # A worker may lack this working directory.
        folder, videos = folder and folder.absolute(), [own and own.absolute() for own in videos]
        if encoder and (copy := local_folder(encoder)):
            encoder = str(copy.absolute())
    size = 1 if any(videos) else _RECIPES_PER_PART
    parts = (slice(start, start + size) for start in range(0, len(recipes), size))
    jobs = (
        partial(_resolve, folder, encoder, recipes[part], videos[part], mentions) for part in parts
    )
    for outcomes in run_all(jobs, run, uses_model=True):
        yield from outcomes


def _resolve(
    folder: Path | None,
    encoder: str | None,
    recipes: Sequence[Recipe],
    videos: Sequence[Path | None],
    mentions: Mentions,
) -> Sequence[Outcome]:
    try:
        resolver = _load(folder or SHIPPED_MODEL, encoder)
    except OSError as error:  # Left as it is, it would pass for a fault of the output.
        raise CookrefError(f"Cannot load the model: {error}. Check its files.") from None
    try:
        return resolver.resolve_batch(recipes, videos, mentions)
    except MissingModelError:
        raise
    except (CookrefError, OSError) as error:
        if len(recipes) == 1:
            return [CookrefError(str(error))]
    # One at a time, to find whose fault it is.
    return [
        _resolve(folder, encoder, [recipe], [video], mentions)[0]
        for recipe, video in zip(recipes, videos, strict=True)
    ]
