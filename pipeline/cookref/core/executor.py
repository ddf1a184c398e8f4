"""Running independent jobs in this process or on a Ray cluster, through one function."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import PositiveInt

from cookref.core.errors import CookrefError
from cookref.core.params import Params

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
    pool = _ray if params.executor == "ray" else _threads
    with pool(params, uses_model) as (submit, workers):
        in_flight: deque[Future[T]] = deque()
        for job in jobs:
            in_flight.append(submit(job))
            if len(in_flight) > workers:
                yield in_flight.popleft().result()
        while in_flight:
            yield in_flight.popleft().result()


@contextmanager
def _threads(params: RunParams, uses_model: bool) -> Iterator[tuple[_Submit, int]]:
    # A model already uses every core.
    workers = params.workers or (1 if uses_model else min(os.cpu_count() or 1, 16))
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool.submit, workers
    finally:
        pool.shutdown(cancel_futures=True)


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
        call = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=3)(lambda job: job())
        slots = params.workers or int(resources["GPU" if gpus else "CPU"])
        # Ray reports on standard output, where the results may be going.
        with redirect_stdout(sys.stderr):
            yield (lambda job: call.remote(job).future()), 2 * slots
    finally:
        ray.shutdown()
