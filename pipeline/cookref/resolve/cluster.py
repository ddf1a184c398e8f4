"""Resolving many recipes in parts, in this process or on a cluster."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from cookref.recipe.records import Recipe
from cookref.resolve.resolution import Resolution
from cookref.resolve.resolver import Mentions, Resolver
from cookref.runtime.executor import RunParams, run_all
from cookref.runtime.progress import progress
from cookref.store.shipped import SHIPPED_MODEL

_RECIPES_PER_PART = 64
_load = cache(Resolver)


def resolve_all(
    folder: Path | None,
    encoder: str | None,
    recipes: Sequence[Recipe],
    videos: Sequence[Path | None],
    mentions: Mentions,
    run: RunParams,
) -> list[Resolution]:
    if run.executor == "ray":  # A worker has its own working directory.
        folder, videos = folder and folder.absolute(), [own and own.absolute() for own in videos]
        encoder = str(Path(encoder).absolute()) if encoder and Path(encoder).is_dir() else encoder
    size = 1 if any(videos) else _RECIPES_PER_PART
    parts = [slice(start, start + size) for start in range(0, len(recipes), size)]
    jobs = (
        partial(_resolve, folder, encoder, recipes[part], videos[part], mentions) for part in parts
    )
    results = progress(run_all(jobs, run, uses_model=True), "Resolving", len(parts))
    return [resolution for part in results for resolution in part]


def _resolve(
    folder: Path | None,
    encoder: str | None,
    recipes: Sequence[Recipe],
    videos: Sequence[Path | None],
    mentions: Mentions,
) -> list[Resolution]:
    return _load(folder or SHIPPED_MODEL, encoder).resolve_batch(recipes, videos, mentions)
