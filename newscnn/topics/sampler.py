"""The sampler's state, and one sweep of `gibbs.sample` on several threads.

On T threads, the documents are cut into T runs and the words into T blocks (Yan, Xu and Qi, 2009).
In each of T rounds every thread takes its own documents and a different block, so no two touch the
same n_wk or n_dk, and the result does not depend on timing. A thread sees the others' changes to
n_k a round late.

A corpus of under 20,000 tokens gets one thread and groups of one token, so its sampler is exact.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from newscnn.corpus.corpus import Corpus
from newscnn.kernels.compiling import kernel
from newscnn.kernels.random import random_states
from newscnn.kernels.rows import Rows
from newscnn.topics.gibbs import TOKEN, Model, count_all, sample

SMALL, GROUP = 20_000, 16  # tokens


class Sampler:
    """A random start, and the threads' shares of the work. Words are numbered commonest first."""

    def __init__(
        self, corpus: Corpus, num_topics: int, alpha: Any, beta: float, workers: int, seed: int
    ) -> None:
        size, words, counts = len(corpus.ids), len(corpus.vocabulary), corpus.counts()
        self.workers = min(workers, 1 + size // SMALL)
        self.group = 1 if size < SMALL else GROUP
        block_of = _deal(counts, self.workers)
        self.rows = np.argsort(np.argsort(block_of, kind="stable"))  # a block's words lie together
        self.shares = _share_out(corpus, self.rows, block_of, self.workers)

        # Counts of half the size are fetched twice as quickly.
        kind = np.int16 if max(counts.max(), corpus.lengths.max()) < 2**15 else np.int32
        self.model = Model(
            Rows.zeros(words, num_topics, kind),
            Rows.zeros(len(corpus), num_topics, kind),
            Rows.of(np.full((1, num_topics), alpha)),
            num_topics,
            *np.array([beta, words * beta], np.float32),
        )
        self.totals = Rows.zeros(1, num_topics, np.int32)
        rng = np.random.default_rng(seed)
        for tokens in self.shares.values():
            tokens["topic"] = rng.integers(num_topics, size=len(tokens), dtype=np.uint16)
            count_all(tokens, self.model, self.totals)
        self.random = random_states(seed, self.workers)

    def sweep(self, run: Callable[..., list[Any]]) -> None:
        """Visit every token once. `run` comes from `kernels.threads(self.workers)`."""
        for shift in range(self.workers):
            self.totals.array[:] += sum(run(self._round, shift))

    def _round(self, worker: int, shift: int) -> np.ndarray:
        tokens = self.shares[worker, (worker + shift) % self.workers]
        totals = Rows.of(self.totals.array, np.int32)  # this thread's copy
        sample(tokens, self.group, self.model, totals, self.random[worker])
        return totals.array - self.totals.array

    def word_topic(self) -> np.ndarray:
        return self.model.word_topic.array[self.rows, : self.model.num_topics]

    def doc_topic(self) -> np.ndarray:
        return self.model.doc_topic.array[:, : self.model.num_topics]


def _share_out(
    corpus: Corpus, rows: np.ndarray, block_of: np.ndarray, workers: int
) -> dict[tuple[int, int], np.ndarray]:
    """The tokens of each (run of documents, block of words)."""
    runs = np.searchsorted(corpus.offsets, np.linspace(0, len(corpus.ids), workers + 1))
    documents, shares = corpus.documents(), {}
    for run in range(workers):
        span = slice(*corpus.offsets[runs[run : run + 2]])
        blocks = block_of[corpus.ids[span]]
        for block in range(workers):
            # A group takes one token from each of 16 stretches of the text.
            chosen = span.start + np.flatnonzero(blocks == block)
            even = len(chosen) // GROUP * GROUP
            chosen[:even] = chosen[:even].reshape(GROUP, -1).T.ravel()
            tokens = shares[run, block] = np.zeros(len(chosen), TOKEN)
            tokens["word"], tokens["document"] = rows[corpus.ids[chosen]], documents[chosen]
    return shares


@kernel
def _deal(counts: np.ndarray, blocks: int) -> np.ndarray:
    """Give each word, commonest first, to the block with the fewest tokens so far."""
    tokens, block_of = np.zeros(blocks), np.zeros(len(counts), np.uint8)
    for word, count in enumerate(counts):
        for block in range(blocks):
            if tokens[block] < tokens[block_of[word]]:
                block_of[word] = block
        tokens[block_of[word]] += count
    return block_of
