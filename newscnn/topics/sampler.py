"""The sampler's state, and one sweep of `gibbs.sample` on several threads.

On T threads, the documents are cut into T runs and the words into T blocks (Yan, Xu and Qi, 2009).
In each of T rounds every run is paired with a different block, so no two threads touch the same
n_wk or n_dk, and the result does not depend on timing. A run sees the others' changes to n_k a
round late.

A corpus of under 20,000 tokens gets one thread and groups of one token, so its sampler is exact.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from newscnn.corpus.corpus import Corpus
from newscnn.kernels.compiling import hot_kernel, kernel
from newscnn.kernels.random import random_states
from newscnn.kernels.rounds import NO_JOB, end_job, in_rounds, take_job
from newscnn.kernels.rows import Rows
from newscnn.topics.gibbs import TOKEN, Model, count_all, sample

SMALL, GROUP = 20_000, 16  # tokens


class Shares(NamedTuple):
    """The tokens of run r and block b are `tokens[starts[r, b] : starts[r, b + 1]]`."""

    tokens: np.ndarray
    starts: np.ndarray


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
        # Each run's part of n_k, twice: a round reads one copy and writes the other.
        self.parts = np.zeros((2, self.workers, num_topics), np.int32)
        rng = np.random.default_rng(seed)
        for run, starts in enumerate(self.shares.starts):
            tokens = self.shares.tokens[starts[0] : starts[-1]]
            tokens["topic"] = rng.integers(num_topics, size=len(tokens), dtype=np.uint16)
            count_all(tokens, self.model, part := Rows.zeros(1, num_topics, np.int32))
            self.parts[0, run] = part.array[0, :num_topics]
        self.totals = [Rows.zeros(1, num_topics, np.int32) for _ in range(self.workers)]
        self.random = random_states(seed, self.workers)

    def sweep(self, run: Callable[..., list[Any]]) -> None:
        """Visit every token once. `run` comes from `kernels.threads(self.workers)`."""
        in_rounds(run, self.workers**2, self._do_jobs)
        self.parts[0] = self.parts[self.workers % 2]

    def _do_jobs(self, worker: int, board: np.ndarray) -> None:
        totals = self.totals[worker]
        _sample_shares(board, self.shares, self.group, self.model, self.parts, totals, self.random)

    def word_topic(self) -> np.ndarray:
        return self.model.word_topic.array[self.rows, : self.model.num_topics]

    def doc_topic(self) -> np.ndarray:
        return self.model.doc_topic.array[:, : self.model.num_topics]


@hot_kernel
def _sample_shares(
    board: np.ndarray,
    shares: Shares,
    group: int,
    model: Model,
    parts: np.ndarray,
    totals: Rows,
    random: np.ndarray,
) -> None:
    """One job is one run's turn in one round. `totals` is this thread's room for n_k."""
    runs, n_k = len(shares.starts), totals.array[0]
    while True:
        job = take_job(board, runs)
        if job == NO_JOB:
            return
        round_, run = divmod(job, runs)
        block = (run + round_) % runs
        tokens = shares.tokens[shares.starts[run, block] : shares.starts[run, block + 1]]
        before, after = parts[round_ % 2], parts[1 - round_ % 2]
        for k in range(model.num_topics):
            n_k[k] = before[:, k].sum()
            after[run, k] = before[run, k] - n_k[k]
        sample(tokens, group, model, totals, random[run])
        for k in range(model.num_topics):
            after[run, k] += n_k[k]  # so the run's part has changed by as much as n_k
        end_job(board)


def _share_out(corpus: Corpus, rows: np.ndarray, block_of: np.ndarray, workers: int) -> Shares:
    runs = np.searchsorted(corpus.offsets, np.linspace(0, len(corpus.ids), workers + 1))
    documents = corpus.documents()
    shares = Shares(np.zeros(len(corpus.ids), TOKEN), np.zeros((workers, workers + 1), np.int64))
    for run, starts in enumerate(shares.starts):
        span = slice(*corpus.offsets[runs[run : run + 2]])
        blocks = block_of[corpus.ids[span]]
        starts[0] = span.start
        for block in range(workers):
            # A group takes one token from each of 16 stretches of the text.
            chosen = span.start + np.flatnonzero(blocks == block)
            even = len(chosen) // GROUP * GROUP
            chosen[:even] = chosen[:even].reshape(GROUP, -1).T.ravel()
            starts[block + 1] = starts[block] + len(chosen)
            tokens = shares.tokens[starts[block] : starts[block + 1]]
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
