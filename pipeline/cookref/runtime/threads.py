"""Doing many small jobs at once, with few results waiting, so that memory stays flat."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
Item = TypeVar("Item")
CORES = min(os.cpu_count() or 1, 16)


def in_threads(
    work: Callable[[Item], T], items: Iterable[Item], threads: int = CORES, ahead: int = 0
) -> Generator[T, None, None]:
    """Like `map`. While the caller uses a result, at least `ahead` more are being made."""
    pool = ThreadPoolExecutor(threads)
    try:
        futures = (pool.submit(work, item) for item in items)
        yield from in_order(futures, lambda: max(ahead, 2 * threads))
    finally:
        pool.shutdown(cancel_futures=True)


def in_order(futures: Iterable[Future[T]], ahead: Callable[[], int]) -> Iterator[T]:
    """Each future's result. `futures` must be lazy, and start its work when asked."""
    in_flight: deque[Future[T]] = deque()
    for future in futures:
        in_flight.append(future)
        while len(in_flight) > ahead():
            yield in_flight.popleft().result()
    while in_flight:
        yield in_flight.popleft().result()
