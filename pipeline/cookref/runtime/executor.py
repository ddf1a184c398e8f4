"""Running independent jobs in this process or on a Ray cluster, through one function."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stdout
from operator import call
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import PositiveInt

from cookref.errors import CookrefError
from cookref.runtime.params import Params
from cookref.runtime.threads import in_order, in_threads

T = TypeVar("T")
_Submit = Callable[[Callable[[], Any]], Future[Any]]


class RunParams(Params):
    """No stage depends on these: they change where work runs, never its result."""

    section = "run"

    executor: Literal["local", "ray"] = "local"
    address: str | None = None
    workers: PositiveInt | None = None


def run_all(jobs: Iterable[Callable[[], T]], params: RunParams, uses_model: bool) -> Iterator[T]:
    """Each job's result, in order. Few are in flight, so memory stays flat."""
    if params.executor == "ray":
        with _ray(params, uses_model) as (submit, slots):
            yield from in_order(map(submit, jobs), 2 * slots)
    else:
        # A job already uses every core. A second decoder fills the gaps between videos.
        yield from in_threads(call, jobs, params.workers or (1 if uses_model else 2))


@contextmanager
def _ray(params: RunParams, uses_model: bool) -> Iterator[tuple[_Submit, int]]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise CookrefError("Ray is not installed. Install cookref's `ray` extra.") from None
    # Workers get this very library, so that they compute what the cache keys promise.
    environment = {"py_modules": [str(Path(__file__).parents[1])]}
    try:
        if params.address:
            ray.init(params.address, runtime_env=environment)
        else:
            os.environ["PYTHONPATH"] = str(Path(__file__).parents[2])
            ray.init(
                "local",
                num_cpus=params.workers,
                include_dashboard=False,
                _node_ip_address="127.0.0.1",
            )
    except ConnectionError as error:
        raise CookrefError(
            f"Cannot reach Ray at {params.address}: {error} Check the address."
        ) from None
    try:
        resources = ray.cluster_resources()
        gpus = int(uses_model and "GPU" in resources)
        # Left to itself, Ray ends a GPU worker after each job, and the model would load again.
        task = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=3, max_calls=0)(lambda job: job())
        slots = params.workers or int(resources["GPU" if gpus else "CPU"])
        # Ray reports on standard output, where the results may be going.
        with redirect_stdout(sys.stderr):
            yield (lambda job: task.remote(job).future()), slots
    finally:
        ray.shutdown()
