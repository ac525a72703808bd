"""What word2vec and GloVe share: their settings, and what goes on around the epochs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from newscnn.corpus.corpus import Corpus, Documents
from newscnn.errors import UserError, check_range, count_workers
from newscnn.kernels.rows import MAX_WIDTH
from newscnn.progress import progress
from newscnn.wordvec.jobs import Jobs
from newscnn.wordvec.vectors import WordVectors


@dataclass(kw_only=True, eq=False)
class Trainer:
    """After `fit`, `wv` holds the vectors and `losses_` the mean loss of each epoch."""

    vector_size: int = 100
    window: int = 5
    min_count: int = 5
    epochs: int = 5
    alpha: float = 0.025
    seed: int = 1
    workers: int | None = None
    losses_: list[float] = field(init=False, repr=False)
    wv: WordVectors = field(init=False, repr=False)

    def __post_init__(self) -> None:
        check_range("vector_size", self.vector_size, 1, MAX_WIDTH)
        check_range("window", self.window, 1, 1000)
        check_range("min_count", self.min_count, 0, 10**9)
        check_range("epochs", self.epochs, 1, 10**6)
        check_range("alpha", self.alpha, 1e-9, 1e9)
        check_range("seed", self.seed, 0, 2**32)

    def fit(self, documents: Documents, callback: Callable[[Self], Any] | None = None) -> Self:
        """Learn from a `Corpus` or lists of tokens. `callback(self)` follows each epoch."""
        return self._learn(documents, None, callback)

    def _learn(
        self,
        documents: Documents,
        earlier: WordVectors | None,
        callback: Callable[[Self], Any] | None,
    ) -> Self:
        workers = count_workers(self.workers)
        jobs = Jobs(Corpus.of(documents), max(self.min_count, 1), workers, earlier)
        self.losses_ = []
        epochs = self._epochs(jobs, min(workers, len(jobs)))
        bar = progress(epochs, type(self).__name__, total=self.epochs, unit="epoch")
        for loss, vectors in bar:
            self.losses_.append(loss)
            bar.set_postfix(loss=f"{loss:.4f}", refresh=False)
            self.wv = WordVectors(jobs.words, vectors.copy() if callback else vectors, jobs.counts)
            if callback:
                callback(self)
        return self

    def _epochs(self, jobs: Jobs, workers: int) -> Iterator[tuple[float, np.ndarray]]:
        """Train. After each epoch, yield its mean loss and the vectors so far."""
        raise NotImplementedError

    def _check_stable(self, vectors: np.ndarray) -> None:
        # Trained elements are below about 10. NaN fails both comparisons.
        if not (vectors.max() < 1e3 and vectors.min() > -1e3):
            raise UserError(f"training diverged: the learning rate alpha={self.alpha} is too high")
