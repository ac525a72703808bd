"""Work on a stream of batches in several processes, because segmenters hold the GIL."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from typing import Any

from newscnn.errors import count_workers

WORTHWHILE = 4  # fewer batches than this do not repay starting processes


def in_order(work: Callable[[list], Any], batches: Iterable[list], workers: int | None) -> Iterator:
    """`work(batch)` for each. An empty batch is a pause: all before it are finished at once."""
    waiting: list[list] = []
    running: deque = deque()
    with ExitStack() as stack:
        pool, count = None, 1
        for batch in chain(batches, [[]]):
            waiting += [batch] if batch else []
            if not pool and len(waiting) == WORTHWHILE and (count := count_workers(workers)) > 1:
                pool = stack.enter_context(_start(count))
            if pool:
                running += (pool.submit(work, part) for part in waiting)
                waiting.clear()
                while len(running) > (2 * count if batch else 0):  # just enough to keep them busy
                    yield running.popleft().result()
            elif not batch or len(waiting) == WORTHWHILE:
                yield from map(work, waiting)
                waiting.clear()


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
