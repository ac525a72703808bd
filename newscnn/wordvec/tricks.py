"""A speed trick: each thread works on its own copy of the busiest rows of a shared matrix.

Threads update the matrix without locks (Hogwild). But every word passes the top of the Huffman
tree, so those rows would bounce between the cores' caches. Instead a thread changes a private
copy, and now and then `merge` adds its changes to the shared rows and takes everyone else's.

    rows 0 .. hot - 1        the busiest rows, shared
    ...                      the other rows
    from `Copy.start`        one thread's copy of the busiest rows, then that copy as last merged
"""

from typing import NamedTuple

import numpy as np

from newscnn.kernels.compiling import inline
from newscnn.kernels.rows import Rows, load, store

HOT_ROWS = 512
MERGE_EVERY = 4096  # words


class Copy(NamedTuple):
    """One thread's view of a matrix."""

    rows: Rows
    start: int
    hot: int
    shares: np.ndarray  # (hot,) how much of this thread's change to each row is passed on


def shared_matrix(values: np.ndarray, pull: np.ndarray, workers: int) -> list[Copy]:
    """A view for each worker. `pull[row]` is the rate times the updates it gets for each word."""
    count, width = values.shape
    hot = min(HOT_ROWS, count) if workers > 1 else 0
    rows = Rows.zeros(count + 2 * hot * workers, width)
    rows.array[:count, :width] = values
    rows.array[count:, :width] = np.tile(values[:hot], (2 * workers, 1))
    # Small changes add up. But a row that settles between merges has had the same correction
    # from every thread, and their sum would overshoot, so those changes are averaged.
    shares = 1 / np.clip(pull[:hot] * MERGE_EVERY * workers / 4, 1, workers).astype(np.float32)
    return [Copy(rows, count + 2 * hot * worker, hot, shares) for worker in range(workers)]


@inline
def place(copy: Copy, row: int) -> int:
    """Where this thread keeps a row."""
    return row + copy.start * (row < copy.hot)


@inline
def merge(copy: Copy) -> None:
    rows = copy.rows
    for row in range(copy.hot):
        mine, before = copy.start + row, copy.start + copy.hot + row
        merged = load(rows, row) + copy.shares[row] * (load(rows, mine) - load(rows, before))
        store(rows, row, merged)
        store(rows, mine, merged)
        store(rows, before, merged)
