"""Running kernels on several threads. They release the GIL, so the threads really overlap."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any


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
    results: list[Any] = [None] * jobs
    waiting = iter(range(jobs))

    def drain(worker: int) -> None:
        try:
            for job in waiting:
                results[job] = work(worker, job)
        finally:
            list(waiting)  # after Ctrl-C or an error, leave the other threads nothing to do

    with threads(workers) as run:
        run(drain)
    return results
