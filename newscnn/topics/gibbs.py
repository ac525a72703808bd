"""The collapsed Gibbs sampler of LDA (Griffiths and Steyvers, 2004).

Every token has a topic. A sweep takes each token out of the counts and draws its topic again:

    p(topic k | all other tokens)  ~  (n_wk + beta) * (n_dk + alpha) / (n_k + V beta)

    n_wk  word_topic   tokens of word w with topic k        V  the number of words
    n_dk  doc_topic    tokens of document d with topic k
    n_k   totals       all tokens with topic k

On T threads, the documents are cut into T runs and the words into T blocks (Yan, Xu and Qi, 2009).
In each of T rounds every thread takes its own documents and a different block, so no two touch the
same n_wk or n_dk, and the result does not depend on timing.

On a corpus of under 20,000 tokens the sampler is exact. On a larger one, two things are out of
date, by amounts that are small beside the counts. A thread sees the others' changes to n_k a round
late. And it draws for a group of 16 tokens, from far-apart documents, before it moves any of them:
the draws do not wait for each other, so the processor works on several at once.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from newscnn.corpus.corpus import Corpus
from newscnn.kernels import hot_kernel, inline, kernel, random_fraction, random_states
from newscnn.simd import Rows, draw, load, prefetch, replaced

TOKEN = np.dtype([("word", "u4"), ("document", "u4"), ("topic", "u2"), ("drawn", "u2")])
SMALL, GROUP = 20_000, 16  # tokens


class Model(NamedTuple):
    word_topic: Rows  # (V, K)
    doc_topic: Rows  # (D, K)
    real: Rows  # one row: 1 for each topic, 0 for the padding
    num_topics: int
    alpha: np.float32
    beta: np.float32
    v_beta: np.float32


@hot_kernel
def sample(tokens: np.ndarray, group: int, model: Model, totals: Rows, random: np.ndarray) -> None:
    """Draw a new topic for each token."""
    word_topic, doc_topic, real, num_topics, alpha, beta, v_beta = model
    for start in range(0, len(tokens), group):
        inverse = load(real, 0) / (load(totals, 0) + v_beta)
        for n in range(start, min(start + group, len(tokens))):
            prefetch(word_topic, tokens[min(n + 6, len(tokens) - 1)].word)
            w, d, k = tokens[n].word, tokens[n].document, tokens[n].topic

            # Weigh every topic.
            weights = (load(word_topic, w) + beta) * (load(doc_topic, d) + alpha) * inverse

            # Take the token itself out. That lowers the counts of its own topic, and no others.
            n_wk = np.float32(word_topic.array[w, k] - 1)
            n_dk = np.float32(doc_topic.array[d, k] - 1)
            n_k = np.float32(totals.array[0, k] - 1)
            weights = replaced(weights, k, (n_wk + beta) * (n_dk + alpha) / (n_k + v_beta))

            # Draw.
            tokens[n].drawn = min(draw(weights, random_fraction(random)), num_topics - 1)

        # Move.
        for token in tokens[start : start + group]:
            count(token, -1, model, totals)
            token.topic = token.drawn
            count(token, +1, model, totals)


@inline
def count(token: Any, change: int, model: Model, totals: Rows) -> None:
    model.word_topic.array[token.word, token.topic] += change
    model.doc_topic.array[token.document, token.topic] += change
    totals.array[0, token.topic] += change


@hot_kernel
def count_all(tokens: np.ndarray, model: Model, totals: Rows) -> None:
    for token in tokens:
        count(token, +1, model, totals)


class Sampler:
    """A random start, and the threads' shares of the work. Words are numbered commonest first."""

    def __init__(
        self, corpus: Corpus, num_topics: int, alpha: float, beta: float, workers: int, seed: int
    ) -> None:
        size, words = len(corpus.ids), len(corpus.vocabulary)
        self.workers = min(workers, 1 + size // SMALL)
        self.group = 1 if size < SMALL else GROUP
        block_of = _deal(corpus.counts(), self.workers)
        self.rows = np.argsort(np.argsort(block_of, kind="stable"))  # a block's words lie together
        self.shares = _share_out(corpus, self.rows, block_of, self.workers)

        self.model = Model(
            Rows.zeros(words, num_topics, np.int32),
            Rows.zeros(len(corpus), num_topics, np.int32),
            Rows.of(np.ones((1, num_topics))),
            num_topics,
            *np.array([alpha, beta, words * beta], np.float32),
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
