"""Resolving many recipes in parts, in this process or on a cluster."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from cookref.errors import CookrefError
from cookref.resolve.jobs import Job, ModelChoice
from cookref.resolve.resolution import Resolution
from cookref.resolve.resolver import Mentions, Resolver
from cookref.runtime.executor import RunParams, run_all
from cookref.runtime.hub import MissingModelError, local_folder
from cookref.store.shipped import SHIPPED_MODEL

Outcome = Resolution | CookrefError
_RECIPES_PER_PART = 64
_load = cache(Resolver)


def resolve_all(
    models: ModelChoice, jobs: Sequence[Job], mentions: Mentions, run: RunParams
) -> Iterator[Outcome]:
    """Each job's result or its own fault, in order, as they finish."""
    if run.executor == "ray":  # A worker may lack this working directory.
        folder, encoder, speech = models
        models = ModelChoice(folder and folder.absolute(), _absolute(encoder), _absolute(speech))
        jobs = [job.absolute() for job in jobs]
    size = 1 if any(job.video or job.captions for job in jobs) else _RECIPES_PER_PART
    parts = (jobs[start : start + size] for start in range(0, len(jobs), size))
    work = (partial(_resolve, models, part, mentions) for part in parts)
    for outcomes in run_all(work, run, uses_model=True):
        yield from outcomes


def _absolute(model: str | None) -> str | None:
    return str(copy.absolute()) if model and (copy := local_folder(model)) else model


def _resolve(models: ModelChoice, jobs: Sequence[Job], mentions: Mentions) -> Sequence[Outcome]:
    try:
        resolver = _load(models.folder or SHIPPED_MODEL, models.encoder, models.speech)
    except OSError as error:  # Left as it is, it would pass for a fault of the output.
        raise CookrefError(f"Cannot load the model: {error}. Check its files.") from None
    try:
        return resolver.resolve_jobs(jobs, mentions)
    except MissingModelError:
        raise
    except (CookrefError, OSError) as error:
        if len(jobs) == 1:
            return [CookrefError(str(error))]
    # One at a time, to find whose fault it is.
    return [_resolve(models, [job], mentions)[0] for job in jobs]
