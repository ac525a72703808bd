"""Running kernels on several threads. They release the GIL, so the threads really overlap."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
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


def share_jobs(
    work: Callable[[int, Any], Any], jobs: int | Iterable[Any], workers: int
) -> list[Any]:
    """`work(worker, job)` for each job, or each in range(jobs), on whichever thread is free.

    One thread may be making the next job while the others work.
    """
    waiting = enumerate(range(jobs) if isinstance(jobs, int) else jobs)
    results, turn, ended = {}, threading.Lock(), threading.Event()

    def drain(worker: int) -> None:
        try:
            while not ended.is_set():
                with turn:
                    number, job = next(waiting, (None, None))
                if number is None:
                    break
                results[number] = work(worker, job)
        finally:
            ended.set()  # after Ctrl-C or an error, leave the other threads nothing to do

    if workers == 1 or jobs == 1:
        drain(0)
    else:
        with threads(workers) as run:
            run(drain)
    return [results[number] for number in range(len(results))]


def map_on_threads(work: Callable[[Any], Any], items: Iterable[Any], workers: int) -> list[Any]:
    """`work(item)` for each, where the work is NumPy's.

    Its matrix products would each start threads of their own, and leave the rest of the work to
    one. It is quicker to give them one thread each, and to share out whole items.
    """
    rest = iter(items)
    items = chain(first := list(islice(rest, 2)), rest)
    if len(first) < 2 or not _limiting.acquire(blocking=False):
        return list(map(work, items))
    try:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1, "blas"):
            return share_jobs(lambda _, item: work(item), items, workers)
    finally:
        _limiting.release()
