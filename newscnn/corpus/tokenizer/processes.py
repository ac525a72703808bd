"""Work on a stream of batches in several processes, because segmenters hold the GIL."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from newscnn.errors import count_workers

WORTHWHILE = 0.3  # seconds of work done here, after which starting processes is likely to pay


def in_order(
    work: Callable[[list], Any], batches: Iterable[list], workers: int | None, patience: float = 1
) -> Iterator:
    """`work(batch)` for each. An empty batch is a pause: all before it are finished at once.

    A caller that keeps the other cores busy itself has more `patience` before processes start.
    """
    batches, spent = iter(batches), 0.0
    for batch in filter(None, batches):
        if spent >= patience * WORTHWHILE and (count := count_workers(workers)) > 1:
            yield from _in_processes(work, chain([batch], batches, [[]]), count)
            return
        start = time.perf_counter()
        result = work(batch)
        spent += time.perf_counter() - start
        yield result


def _in_processes(work: Callable[[list], Any], batches: Iterable[list], workers: int) -> Iterator:
    running: deque = deque()
    with _start(workers) as pool:
        for batch in batches:
            if batch:
                running.append(pool.submit(work, batch))
            while len(running) > (2 * workers if batch else 0):  # just enough to keep them busy
                yield running.popleft().result()


def _start(workers: int) -> Any:
    # loky starts fresh processes on every system, as `spawn` does, but never imports the user's
    # script again, so that needs no `__main__` guard.
    from loky import ProcessPoolExecutor

    env = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}  # a dictionary filling up is not a leak
    return ProcessPoolExecutor(workers, initializer=_follow, initargs=(os.getpid(),), env=env)


def _follow(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # elsewhere a launcher may stand between the two
        threading.Thread(target=watch, daemon=True).start()
