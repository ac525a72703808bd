"""The speed tricks of word2vec's kernel. The algorithm can be read without them.

Hot rows. Threads update the vectors without locks (Hogwild). But every word passes the top of the
Huffman tree, so those rows would bounce between the cores' caches. Instead a thread changes a
private copy, and now and then `merge` adds its changes to the shared rows and takes the others'.

    rows 0 .. hot - 1          the busiest rows, shared
    ...                        the other rows
    from `Matrix.private`      one thread's copy of the busiest rows, then that copy as last merged

Fetching ahead. Rare words' rows lie in slow memory, so they are asked for a step early.

A table stands in for the sigmoid and its logarithm.
"""

from typing import Any, NamedTuple

import numpy as np

from newscnn.kernels.compiling import inline
from newscnn.kernels.rows import Rows, load, prefetch, store

HOT_ROWS = 512
MERGE_EVERY = 4096  # words
LIMIT, POINTS = np.float32(16), np.float32(64)  # the table has 64 points a unit, from -16 to 16
_Z = np.arange(-LIMIT * POINTS, LIMIT * POINTS + 1) / POINTS
LOGISTIC = np.stack([1 / (1 + np.exp(_Z)), np.log1p(np.exp(-_Z))], 1).astype(np.float32)


class Matrix(NamedTuple):
    """One thread's view of the input or output vectors."""

    rows: Rows
    private: int
    hot: int
    shares: np.ndarray  # (hot,) how much of this thread's change to each row is passed on


def new_matrix(count: int, width: int, workers: int) -> Rows:
    """Zeros, with room for the threads' copies."""
    return Rows.zeros(count + 2 * _hot(count, workers) * workers, width)


def views_of(rows: Rows, pace: np.ndarray, workers: int) -> list[Matrix]:
    """One for each thread. `pace[row]` is the rate, times its updates for each word of text."""
    count, hot = len(pace), _hot(len(pace), workers)
    rows.array[count:] = np.tile(rows.array[:hot], (2 * workers, 1))
    # Small changes add up. But a row that settles between merges has had the same correction
    # from every thread, and their sum would overshoot, so those changes are averaged.
    shares = 1 / np.clip(pace[:hot] * MERGE_EVERY * workers / 4, 1, workers).astype(np.float32)
    return [Matrix(rows, count + 2 * hot * worker, hot, shares) for worker in range(workers)]


def _hot(count: int, workers: int) -> int:
    return min(HOT_ROWS, count) if workers > 1 else 0


@inline
def place(matrix: Matrix, row: Any) -> int:
    """Where this thread keeps a row. With one thread, that is the row itself."""
    return row + matrix.private * (row < matrix.hot)


@inline
def merge(matrix: Matrix) -> None:
    rows = matrix.rows
    for row in range(matrix.hot):
        mine, before = matrix.private + row, matrix.private + matrix.hot + row
        merged = load(rows, row) + matrix.shares[row] * (load(rows, mine) - load(rows, before))
        store(rows, row, merged)
        store(rows, mine, merged)
        store(rows, before, merged)


@inline
def keep_up(words: np.ndarray, centre: int, cursor: int, model: Any) -> None:
    """Fetch the rows of the step after next, and merge the hot ones when it is time."""
    inputs, outputs, last = model.inputs, model.outputs, len(words) - 1
    prefetch(inputs.rows, place(inputs, words[min(centre + model.window + 2, last)]))
    word, starts = words[min(centre + 2, last)], model.paths.starts
    for step in range(max(starts[word], starts[word + 1] - 5), starts[word + 1]):
        prefetch(outputs.rows, place(outputs, model.paths.nodes[step]))
    if model.negative:
        prefetch(outputs.rows, place(outputs, model.first_word + word))
    for noise in model.noise[cursor + model.negative : cursor + 2 * model.negative]:
        prefetch(outputs.rows, place(outputs, model.first_word + noise))
    if centre % MERGE_EVERY == 0:
        share_changes(model)


@inline
def share_changes(model: Any) -> None:
    merge(model.inputs)
    merge(model.outputs)


@inline
def logistic(z: np.float32) -> tuple[np.float32, np.float32]:
    """sigmoid(-z) and -log sigmoid(z)."""
    z = z if z > -LIMIT else -LIMIT  # written so that NaN, too, lands inside the table
    z = z if z < LIMIT else LIMIT
    point = np.uint32(z * POINTS + (LIMIT * POINTS + np.float32(0.5)))
    return LOGISTIC[point, 0], LOGISTIC[point, 1]
