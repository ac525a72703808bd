"""What word2vec and GloVe share: their settings, vocabulary, and the text cut into jobs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from newscnn.corpus.corpus import Corpus, Documents
from newscnn.errors import UserError, check_range, count_workers
from newscnn.progress import progress
from newscnn.simd import MAX_WIDTH
from newscnn.wordvec.vectors import WordVectors


class Text:
    """A corpus, with its words ranked by count and its tokens cut into jobs for the threads."""

    def __init__(self, corpus: Corpus, min_count: int, workers: int) -> None:
        self.corpus = corpus
        self.kept = corpus.commonest(min_count)
        self.counts = corpus.counts()[self.kept]
        if len(self.kept) < 2:
            raise UserError(f"word vectors need two distinct words that occur {min_count}+ times")
        # Jobs translate their own tokens by this table, so the corpus is never copied whole.
        self.rank = np.full(len(corpus.vocabulary), -1, np.int32)
        self.rank[self.kept] = np.arange(len(self.kept))
        if not any(b.keep(self.rank[b.ids] >= 0).lengths.max() > 1 for b in corpus.batches(2**16)):
            raise UserError("no document holds two known words, so no word has a context")

        # Jobs are of equal size, whatever the lines' lengths, and end with a document if they can.
        size = int(np.clip(len(corpus.ids) // (16 * workers), 2**12, 2**16))
        cuts = np.arange(0, len(corpus.ids), size)
        ends = corpus.offsets[np.searchsorted(corpus.offsets, cuts)]
        self.cuts = np.unique([*np.where(ends - cuts < size, ends, cuts), len(corpus.ids)])
        self.jobs = len(self.cuts) - 1

    def job(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """A copy of one job's word ids, and where in them each document ends."""
        start, stop = self.cuts[number : number + 2]
        first, last = np.searchsorted(self.corpus.offsets, [start + 1, stop])
        ends = np.append(self.corpus.offsets[first:last], stop) - start
        return self.corpus.ids[start:stop].copy(), ends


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
        workers = count_workers(self.workers)
        text = Text(Corpus.of(documents), max(self.min_count, 1), workers)
        words = text.corpus.vocabulary_of(text.kept).words
        run_epoch, vectors = self._prepare(text, min(workers, text.jobs))
        self.losses_ = []
        bar = progress(range(self.epochs), type(self).__name__, unit="epoch")
        for epoch in bar:
            self.losses_.append(run_epoch(epoch))
            bar.set_postfix(loss=f"{self.losses_[-1]:.4f}", refresh=False)
            if callback or epoch == self.epochs - 1:
                self.wv = WordVectors(words, vectors(), text.counts)
            if callback:
                callback(self)
        return self

    def _prepare(
        self, text: Text, workers: int
    ) -> tuple[Callable[[int], float], Callable[[], np.ndarray]]:
        """Gives a function that runs an epoch and returns its loss, and one that gets vectors."""
        raise NotImplementedError

    def _check_stable(self, vectors: np.ndarray) -> None:
        # Trained elements are below about 10. NaN fails both comparisons.
        if not (vectors.max() < 1e3 and vectors.min() > -1e3):
            raise UserError(f"training diverged: the learning rate alpha={self.alpha} is too high")
