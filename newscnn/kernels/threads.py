"""Running kernels on several threads. They release the GIL, so the threads really overlap."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

_limiting = threading.Lock()  # held by the one caller that has limited NumPy's own threads


@contextmanager
def threads(workers: int) -> Iterator[Callable[..., list[Any]]]:
    """Gives `run(work, *args)`, which calls `work(worker, *args)` for all workers at once."""
    with ThreadPoolExecutor(workers) as pool:

        def run(work: Callable[..., Any], *args: Any) -> list[Any]:
            others = [pool.submit(work, worker, *args) for worker in range(1, workers)]
            return [work(0, *args), *(other.result() for other in others)]

        yield run


def share_jobs(work: Callable[[int, int], Any], jobs: int, workers: int) -> list[Any]:
    """Call `work(worker, job)` for each job in range(jobs), on whichever thread is free."""
    if min(jobs, workers) <= 1:
        return [work(0, job) for job in range(jobs)]
    results: list[Any] = [None] * jobs
    waiting = iter(range(jobs))

    def drain(worker: int) -> None:
        try:
            for job in waiting:
                results[job] = work(worker, job)
        finally:
            list(waiting)  # after Ctrl-C or an error, leave the other threads nothing to do

    with threads(min(jobs, workers)) as run:
        run(drain)
    return results


def map_on_threads(work: Callable[[Any], Any], items: Sequence[Any], workers: int) -> list[Any]:
    """`work(item)` for each, where the work is NumPy's.

    Its matrix products would each start threads of their own, and leave the rest of the work to
    one. It is quicker to give them one thread each, and to share out whole items.
    """
    if len(items) <= 1 or not _limiting.acquire(blocking=False):
        return list(map(work, items))
    try:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1, "blas"):
            return share_jobs(lambda _, job: work(items[job]), len(items), workers)
    finally:
        _limiting.release()
