"""What every Numba kernel needs: a decorator, random numbers and threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numba
import numpy as np

# Sums may be reordered and fused, but NaN keeps its meaning, so that divergence can be seen.
OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
}
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # 2^64 / phi: a multiplier that spreads bits well


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that releases the GIL, and keep the machine code for the next run."""
    try:
        return numba.njit(function, cache=True, **OPTIONS, **options)
    except RuntimeError:  # a read-only install and home: nowhere to keep it
        return numba.njit(function, **OPTIONS, **options)


def hot_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that creates no arrays, and so skips the reference counts threads fight over."""
    return kernel(function, _nrt=False)


def inline(function: Callable[..., Any]) -> Any:
    """A helper that is compiled into the kernels that call it, so the call costs nothing."""
    options: Any = OPTIONS | {"forceinline": True, "_nrt": False, "no_cpython_wrapper": True}
    return numba.njit(function, **options)


def random_states(seed: int, count: int) -> np.ndarray:
    """One generator a row. Only column 0 is used: the rest keeps each on its own cache line."""
    return np.random.default_rng(seed).integers(2**63, size=(count, 16), dtype=np.uint64)


@inline
def random_bits(state: np.ndarray) -> np.uint64:
    """32 random bits: the top half of Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state[0] >> np.uint64(32)


@inline
def random_below(state: np.ndarray, limit: int) -> np.int64:
    """A whole number in [0, limit), without a division."""
    return np.int64((random_bits(state) * np.uint64(limit)) >> np.uint64(32))


@inline
def random_fraction(state: np.ndarray) -> np.float32:
    """A number in [0, 1)."""
    return np.float32(random_below(state, 2**24)) * np.float32(2.0**-24)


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
