"""GloVe (Pennington, Socher and Manning, 2014): vectors whose dot products fit log counts.

    loss = 1/2 sum_ij f(X_ij) (w_i . c_j + b_i + d_j - log X_ij)^2
    f(x) = min(1, x / x_max)^0.75

    X_ij   count            how often word j is near word i (`cooccurrence.py`)
    f      weight
    w_i    vectors[i]       b_i   biases[i]
    c_j    vectors[V + j]   d_j   biases[V + j]      for V words

AdaGrad divides each parameter's step by the root of its summed squared gradients. A word's final
vector is w + c. Not in the paper, but in the authors' program: a pair's error is clipped, to keep
huge counts stable.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from newscnn.errors import check_range
from newscnn.kernels.compiling import hot_kernel, inline
from newscnn.kernels.rows import Rows, add_to, dot, load, prefetch, sqrt, store
from newscnn.kernels.threads import share_jobs
from newscnn.wordvec.cooccurrence import Cooccurrences
from newscnn.wordvec.jobs import Jobs
from newscnn.wordvec.trainer import Trainer

POWER, MAX_ERROR = np.float32(0.75), np.float32(100)
JOB = 2**16  # pairs


class Parameters(NamedTuple):
    vectors: Rows  # (2V, size)
    squares: Rows  # AdaGrad's sums for them
    biases: np.ndarray  # (2V, 2): the bias, and AdaGrad's sum for it


@dataclass(kw_only=True, eq=False)
class GloVe(Trainer):
    """`max_pairs` bounds the pairs of words held in memory; the rest wait in temporary files.

    >>> model = GloVe(vector_size=8, min_count=1).fit([["rain", "falls"], ["snow", "falls"]])
    >>> model.losses_[-1] < model.losses_[0]
    True
    """

    window: int = 10
    epochs: int = 15
    alpha: float = 0.05
    x_max: float = 10.0
    max_pairs: int = 2**23

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("x_max", self.x_max, 1e-9, 1e18)
        check_range("max_pairs", self.max_pairs, 1, 2**32)

    def _epochs(self, jobs: Jobs, workers: int) -> Iterator[tuple[float, np.ndarray]]:
        rng = np.random.default_rng(self.seed)
        counts = Cooccurrences(jobs, self.window, self.max_pairs, workers, rng)
        words, size = len(jobs.counts), self.vector_size
        vectors = Rows.of((rng.random((2 * words, size), np.float32) - 0.5) / size)
        squares = Rows.of(np.ones_like(vectors.array))
        model = Parameters(vectors, squares, np.tile(np.array([0, 1], np.float32), (2 * words, 1)))
        rate, x_max = np.float32(self.alpha), np.float32(self.x_max)

        def run_job(worker: int, job: int) -> float:
            return train(pairs[job * JOB : (job + 1) * JOB], model, rate, x_max)

        for _ in range(self.epochs):
            loss = 0.0
            for pairs in counts.shards():
                loss += sum(share_jobs(run_job, math.ceil(len(pairs) / JOB), workers))
            w, c = np.split(vectors.array[:, :size], 2)
            self._check_stable(vectors.array * 10)  # AdaGrad's steps are bounded, so look closer
            yield loss / (2 * counts.size), w + c


@hot_kernel
def train(pairs: np.ndarray, model: Parameters, rate: np.float32, x_max: np.float32) -> float:
    """One step on X_ij and one on X_ji, which is equal, for each pair. Gives the total loss."""
    words, loss = len(model.biases) // 2, 0.0
    for n in range(len(pairs)):
        fetch_ahead(pairs[min(n + 2, len(pairs) - 1)], words, model)
        i, j, count = pairs[n].first, pairs[n].second, pairs[n].count
        weight = (count / x_max) ** POWER if count < x_max else np.float32(1)
        loss += learn(i, words + j, np.log(count), weight, rate, model)
        if i != j:
            loss += learn(j, words + i, np.log(count), weight, rate, model)
    return loss


@inline
def learn(
    i: int, j: int, log_count: np.float32, weight: np.float32, rate: np.float32, model: Parameters
) -> float:
    w, c = load(model.vectors, i), load(model.vectors, j)
    difference = dot(w, c) + model.biases[i, 0] + model.biases[j, 0] - log_count
    error = min(max(weight * difference, -MAX_ERROR), MAX_ERROR)
    adagrad(i, error * c, error, rate, model)
    adagrad(j, error * w, error, rate, model)
    return weight * difference**2 / 2


@inline
def adagrad(
    row: int, gradient: Any, bias_gradient: np.float32, rate: np.float32, model: Parameters
) -> None:
    """The sums start at 1 and, as in the authors' program, take in steps, not bare gradients."""
    step, squares = rate * gradient, load(model.squares, row)
    store(model.vectors, row, load(model.vectors, row) - step / sqrt(squares))
    add_to(model.squares, row, step * step)
    model.biases[row, 0] -= rate * bias_gradient / np.sqrt(model.biases[row, 1])
    model.biases[row, 1] += (rate * bias_gradient) ** 2


@inline
def fetch_ahead(pair: Any, words: int, model: Parameters) -> None:
    """Pairs come in random order, so the rarer word's rows are seldom in the cache."""
    for row in (np.int64(pair.second), pair.second + words):
        prefetch(model.vectors, row)
        prefetch(model.squares, row)
