"""word2vec: the tables that training reads, and the loop over the text.

The objective and the update are in `word2vec_kernel.py`. Names and defaults are gensim's, except
that `workers` defaults to every core.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from newscnn.errors import UserError, check_choice, check_range
from newscnn.kernels.random import random_states
from newscnn.kernels.rows import Rows
from newscnn.kernels.threads import share_jobs
from newscnn.wordvec.hot_rows import Copy, shared_matrix
from newscnn.wordvec.huffman import Paths, huffman_paths
from newscnn.wordvec.text import Text
from newscnn.wordvec.trainer import Trainer
from newscnn.wordvec.word2vec_kernel import Tables, Worker, subsample, train


@dataclass(kw_only=True, eq=False)
class Word2Vec(Trainer):
    """CBOW (`sg=0`) or skip-gram, with hierarchical softmax (`hs=1`), negatives, or both.

    >>> model = Word2Vec(vector_size=8, min_count=1).fit([["rain", "falls"], ["snow", "falls"]])
    >>> model.wv["snow"].shape
    (8,)
    """

    sg: int = 0
    hs: int = 0
    negative: int = 5
    ns_exponent: float = 0.75
    sample: float = 1e-3
    min_alpha: float = 1e-4

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("sg", self.sg, (0, 1))
        check_choice("hs", self.hs, (0, 1))
        check_range("negative", self.negative, 0, 1000)
        check_range("ns_exponent", self.ns_exponent, -10.0, 10.0)
        check_range("sample", self.sample, 0.0, 1e18)
        check_range("min_alpha", self.min_alpha, 0.0, 1e9)
        if not self.hs and not self.negative:
            raise UserError("hs=0 and negative=0 leave nothing to learn: set one of them")

    def _epochs(self, text: Text, workers: int) -> Iterator[tuple[float, np.ndarray]]:
        rng = np.random.default_rng(self.seed)
        chance = np.zeros(len(text.rank), np.float32)  # words under min_count are never kept
        chance[text.kept] = keep_chances(text.counts, self.sample)
        tables = self._tables(text.counts, rng)
        team = self._team(text.counts * chance[text.kept], tables, workers, rng)
        vectors = team[0].inputs.rows.array[: len(text.counts), : self.vector_size]

        def run_job(worker: int, job: int) -> tuple[float, int]:
            words, ends = text.job(job)
            kept = subsample(words, ends, chance, text.rank, team[worker].random)
            return train(words[:kept], ends, rates[job], rates[job + 1], tables, team[worker])

        for epoch in range(self.epochs):
            # The rate falls in a straight line, from alpha at the first token to min_alpha.
            done = (epoch + text.cuts / text.cuts[-1]) / self.epochs
            rates = self.alpha - (self.alpha - min(self.min_alpha, self.alpha)) * done
            loss, predictions = np.sum(share_jobs(run_job, text.jobs, workers), axis=0)
            self._check_stable(vectors)
            yield float(loss / max(predictions, 1)), vectors

    def _tables(self, counts: np.ndarray, rng: np.random.Generator) -> Tables:
        """The output matrix has a row for each tree node, then (with negatives) for each word."""
        words = np.arange(len(counts), dtype=np.int32)
        no_tree = Paths(np.zeros(len(words) + 1, np.int32), words[:0], np.zeros(0, np.int8))
        paths = huffman_paths(counts) if self.hs else no_tree
        noise = np.zeros(2, np.int32)
        if self.negative:
            own_rows = words + np.int32(len(words) - 1 if self.hs else 0)
            starts, nodes, turns = paths
            paths = Paths(  # each word's last target is the word itself
                starts + np.arange(len(starts), dtype=np.int32),
                np.insert(nodes, starts[1:], own_rows),
                np.insert(turns, starts[1:], 1),
            )
            # A shuffled list in which each word stands about count ^ 0.75 times.
            weights = counts.astype(float) ** self.ns_exponent
            copies = rng.multinomial(max(2**16, 32 * len(words)), weights / weights.sum())
            noise = rng.permutation(np.repeat(own_rows, copies))
        return Tables(bool(self.sg), self.window, self.negative, paths, noise)

    def _team(
        self, counts: np.ndarray, tables: Tables, workers: int, rng: np.random.Generator
    ) -> list[Worker]:
        """Start the input vectors small and random, and the output vectors at zero."""
        size, lengths = self.vector_size, np.diff(tables.paths.starts)
        # `hot_rows.py` needs to know how often each row is updated, and how hard.
        frequency = counts / counts.sum()
        visits = np.bincount(tables.paths.nodes, np.repeat(frequency, lengths))
        np.add.at(visits, tables.noise, self.negative / len(tables.noise))
        pull = self.alpha * (self.window + 1)  # the mean context holds window + 1 words

        start = (rng.random((len(counts), size), np.float32) * 2 - 1) / size
        inputs = shared_matrix(start, frequency * pull, workers)
        start = np.zeros((len(visits), size), np.float32)
        outputs = shared_matrix(start, visits * (pull if self.sg else self.alpha), workers)

        def worker(inputs: Copy, outputs: Copy, random: np.ndarray) -> Worker:
            # A cache line to spare in each array keeps the threads out of each other's way.
            context, targets = 2 * self.window + 16, lengths.max() + self.negative + 16
            return Worker(
                inputs,
                outputs,
                random,
                context=np.zeros(context, np.int64),
                targets=np.zeros(targets, np.int64),
                signs=np.zeros(targets, np.float32),
                steps=np.zeros((context, targets), np.float32),
                hidden=Rows.zeros(context, size),
                errors=Rows.zeros(context, size),
            )

        return list(map(worker, inputs, outputs, random_states(self.seed, workers)))


def keep_chances(counts: np.ndarray, sample: float) -> np.ndarray:
    """Subsampling keeps a word of frequency f with chance sqrt(t / f) + t / f, for t = `sample`.

    As in gensim, a `sample` of 1 or more is a count, above which words begin to be dropped.
    """
    if not sample:
        return np.ones(len(counts))
    threshold = sample * counts.sum() if sample < 1 else sample * (3 + np.sqrt(5)) / 2
    return np.minimum(np.sqrt(threshold / counts) + threshold / counts, 1)
