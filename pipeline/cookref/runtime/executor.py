"""Running independent jobs in this process or on a Ray cluster, through one function."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from operator import call
from pathlib import Path
from types import ModuleType
from typing import Literal, TypeVar

from pydantic import PositiveInt

from cookref.errors import CookrefError
from cookref.runtime.params import Params
from cookref.runtime.progress import notify
from cookref.runtime.threads import in_order, in_threads

T = TypeVar("T")
_MINUTES_FOR_A_WORKER = 10


class RunParams(Params):
    """No stage depends on these: they change where work runs, never its result."""

    section = "run"

    executor: Literal["local", "ray"] = "local"
    address: str | None = None
    workers: PositiveInt | None = None


def run_all(jobs: Iterable[Callable[[], T]], params: RunParams, uses_model: bool) -> Iterator[T]:
    """Each job's result, in order. Few are in flight, so memory stays flat."""
    if params.executor == "ray":
        with _ray(params.address, params.workers) as ray:
            yield from _on_ray(ray, jobs, params.workers, uses_model)
    else:
        # A job already uses every core. A second decoder fills the gaps between videos.
        yield from in_threads(call, jobs, params.workers or (1 if uses_model else 2))


@contextmanager
def _ray(address: str | None, workers: int | None) -> Iterator[ModuleType]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise CookrefError("Ray is not installed. Install cookref's `ray` extra.") from None
    # Workers get this very library, so that they compute what the cache keys promise.
    environment = {
        "py_modules": [str(Path(__file__).parents[1])],
        "env_vars": {"DVC_ROOT": os.environ.get("DVC_ROOT", "")},
    }
    try:
        if address:
            ray.init(address, runtime_env=environment)
        else:
            os.environ["PYTHONPATH"] = str(Path(__file__).parents[2])
            ray.init(
                "local",
                num_cpus=workers,
                include_dashboard=False,
                _node_ip_address="127.0.0.1",
            )
    except ConnectionError as error:
        raise CookrefError(f"Cannot reach Ray at {address}: {error} Check the address.") from None
    try:
        # Ray reports on standard output, where the results may be going.
        with redirect_stdout(sys.stderr):
            yield ray
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, CookrefError | OSError):  # Without the worker's traceback.
            raise error.cause from None
        raise
    except ray.exceptions.RayError as error:
        raise CookrefError(
            f"Ray could not finish a job: {error}\nCheck the cluster's logs and its memory."
        ) from None
    finally:
        ray.shutdown()


def _on_ray(
    ray: ModuleType, jobs: Iterable[Callable[[], T]], workers: int | None, uses_model: bool
) -> Iterator[T]:
    if "CPU" not in ray.cluster_resources():
        notify("The Ray cluster has no CPUs yet. Waiting for a worker to join.")
        # A task that waits is what makes an autoscaler start a worker.
        first = ray.remote(num_cpus=1)(lambda: None).remote()
        if not ray.wait([first], timeout=60 * _MINUTES_FOR_A_WORKER)[0]:
            raise CookrefError(
                f"No worker joined the Ray cluster in {_MINUTES_FOR_A_WORKER} minutes. "
                "Start one with `ray start --address`, or use the local executor."
            )
    gpus = int(uses_model and "GPU" in ray.cluster_resources())
    # Left to itself, Ray ends a GPU worker after each job, and the model would load again.
    task = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=3, max_calls=0)(_run_in)

    def ahead() -> int:
        """Asked anew for each job, as a cluster grows and shrinks."""
        return 2 * (workers or int(ray.cluster_resources().get("GPU" if gpus else "CPU", 1)))

    yield from in_order((task.remote(Path.cwd(), job).future() for job in jobs), ahead)


def _run_in(folder: Path, job: Callable[[], T]) -> T:
    """In the driver's folder if the worker has it, where a relative path means the same."""
    with suppress(OSError):
        os.chdir(folder)
    return job()
