"""Latent Dirichlet allocation. The sampler is in `gibbs.py`, new documents in `inference.py`.

The estimates come from the last sweep's counts:

    phi_kw   = (n_wk + beta) / (n_k + V beta)                topic_word_, (K, V)
    theta_dk = (n_dk + alpha_k) / (n_d + sum_k alpha_k)    doc_topic_, (D, K)
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from newscnn.corpus.corpus import Corpus, Documents
from newscnn.corpus.vocabulary import Vocabulary, largest
from newscnn.errors import UserError, check_choice, check_range, count_workers
from newscnn.kernels.rows import MAX_WIDTH, Rows
from newscnn.kernels.threads import threads
from newscnn.progress import progress
from newscnn.storage.archive import Part, array_in, open_parts, save_parts, words_in
from newscnn.storage.files import StrPath
from newscnn.topics import prior, scores
from newscnn.topics.inference import infer
from newscnn.topics.sampler import Sampler

MAX_CELLS = 2**30  # words times topics
BURN_IN, LEARN_EVERY = 20, 10  # sweeps, when alpha is learned


@dataclass(eq=False)
class LDA:
    """`alpha` is a number (by default 50 / K), one for each topic, or "auto" to learn them.

    Words in over `max_share` of the documents are dropped. The same seed and number of workers
    give the same model.

    >>> texts = [["rain", "snow"] * 9, ["goal", "match"] * 9]
    >>> lda = LDA(num_topics=2, alpha=0.1, iterations=50, workers=1).fit(texts)
    >>> sorted(sorted(words) for words in lda.top_words(2))
    [['goal', 'match'], ['rain', 'snow']]
    """

    num_topics: int = 80
    alpha: float | Sequence[float] | np.ndarray | str | None = None
    beta: float = 0.01
    iterations: int = 1000
    min_count: int = 1
    seed: int = 0
    workers: int | None = None
    max_share: float = 1.0

    def __post_init__(self) -> None:
        check_range("num_topics", self.num_topics, 1, MAX_WIDTH)
        self.alpha_ = self._first_alpha()
        check_range("max_share", self.max_share, 0.0, 1.0)
        check_range("beta", self.beta, 1e-6, 1e6)
        check_range("iterations", self.iterations, 1, 10**7)
        check_range("min_count", self.min_count, 0, 10**9)
        check_range("seed", self.seed, 0, 2**32)

    def _first_alpha(self) -> np.ndarray:
        given = 50 / self.num_topics if self.alpha is None else self.alpha
        if isinstance(given, str):
            check_choice("alpha, unless it is a number or a list,", given, ["auto"])
            given = 0.1
        if np.shape(given) not in ((), (self.num_topics,)):
            raise UserError(f"alpha must be one number, or {self.num_topics}: one for each topic")
        for value in np.ravel(given).tolist():
            check_range("alpha", value, 1e-6, 1e6)
        return np.full(self.num_topics, given, float)

    def fit(self, documents: Documents, callback: Callable[[Self], Any] | None = None) -> Self:
        """Learn from a `Corpus` or lists of tokens. `callback(self)` follows each sweep."""
        corpus = Corpus.of(documents).without_common(self.max_share).trimmed(max(self.min_count, 1))
        self._set_vocabulary(corpus.vocabulary)
        self.alpha_ = self._first_alpha()
        workers = count_workers(self.workers)
        self._sampler = Sampler(corpus, self.num_topics, self.alpha_, self.beta, workers, self.seed)
        with threads(self._sampler.workers) as run:
            for sweep in progress(range(1, self.iterations + 1), "LDA", unit="sweep"):
                self._sampler.sweep(run)
                if isinstance(self.alpha, str) and sweep >= BURN_IN and sweep % LEARN_EVERY == 0:
                    self.alpha_ = prior.learned(self._sampler.doc_topic(), self.alpha_)
                    self._sampler.model.alpha.array[0, : self.num_topics] = self.alpha_
                for estimate in ("counts_", "doc_counts_", "doc_topic_", "phi"):
                    vars(self).pop(estimate, None)  # it is made again when asked for
                if callback:
                    callback(self)
        del self._sampler.shares
        _ = self.counts_, self.doc_counts_
        del self._sampler
        return self

    def _set_vocabulary(self, vocabulary: Vocabulary) -> None:
        check_range("words times topics", len(vocabulary) * self.num_topics, 1, MAX_CELLS)
        self.vocabulary = vocabulary

    @property
    def words_(self) -> list[str]:
        return self.vocabulary.words

    @cached_property
    def counts_(self) -> np.ndarray:
        """n_wk, (V, K)."""
        return self._sampler.word_topic()

    @cached_property
    def doc_counts_(self) -> np.ndarray:
        """n_dk, (D, K)."""
        if "_sampler" not in vars(self):
            raise UserError("this model does not hold its training documents; use transform")
        return self._sampler.doc_topic().astype(np.int32)

    @property
    def log_likelihood_(self) -> float:
        """log p(words, their topics) for each token. In a callback, it is that sweep's."""
        words = prior.log_probability(self.counts_.T, np.full(len(self.vocabulary), self.beta))
        return (words + prior.log_probability(self.doc_counts_, self.alpha_)) / self.counts_.sum()

    @cached_property
    def doc_topic_(self) -> np.ndarray:
        smoothed = self.doc_counts_ + self.alpha_
        return smoothed / smoothed.sum(axis=1, keepdims=True)

    @property
    def topic_word_(self) -> np.ndarray:
        return ((self.counts_ + self.beta) / self._divisors()).T

    @cached_property
    def phi(self) -> Rows:
        """`topic_word_` as the kernels want it: float32, with a row for each word."""
        phi = Rows.of(self.counts_)
        phi.array[:, : self.num_topics] += np.float32(self.beta)
        phi.array[:, : self.num_topics] /= self._divisors().astype(np.float32)
        return phi

    def _divisors(self) -> np.ndarray:
        return self.counts_.sum(axis=0) + len(self.vocabulary) * self.beta

    def transform(self, documents: Documents) -> np.ndarray:
        """theta for any documents, (D, K). One with no known word gets the prior."""
        corpus = Corpus.of(documents).within(self.vocabulary)
        return infer(corpus, self.phi, self.num_topics, self.alpha_, count_workers(self.workers))

    def top_words(self, count: int = 10, topics: list[int] | None = None) -> list[list[str]]:
        """The likeliest words of each topic, or of these topics."""
        chosen = range(self.num_topics) if topics is None else topics
        return [[word for word, _ in self.show_topic(topic, count)] for topic in chosen]

    def show_topic(self, topic: int, topn: int = 10) -> list[tuple[str, float]]:
        """Its likeliest words, with their probabilities."""
        counts = self.counts_[:, topic].astype(np.int64)
        divisor = counts.sum() + len(counts) * self.beta
        return [
            (self.words_[w], float((counts[w] + self.beta) / divisor))
            for w in largest(counts, topn)
        ]

    def for_pyldavis(self) -> dict[str, Any]:
        """The arguments of `pyLDAvis.prepare`."""
        return {
            "topic_term_dists": self.topic_word_,
            "doc_topic_dists": self.doc_topic_,
            "doc_lengths": self.doc_counts_.sum(axis=1),
            "vocab": self.words_,
            "term_frequency": self.counts_.sum(axis=1),
        }

    def perplexity(self, documents: Documents) -> float:
        """Of held-out documents, by document completion. Lower is better."""
        corpus = Corpus.of(documents).within(self.vocabulary)
        workers = count_workers(self.workers)
        return scores.perplexity(corpus, self.phi, self.num_topics, self.alpha_, workers)

    def coherence(self, documents: Documents, top: int = 10) -> np.ndarray:
        """Each topic's NPMI in these documents, from -1 to 1. Higher is better."""
        return scores.coherence(Corpus.of(documents), self.top_words(top))

    def save(self, path: StrPath) -> None:
        held = "doc_counts" if "doc_counts_" in vars(self) else "doc_topic"  # as format 1 has it
        documents = {held: getattr(self, f"{held}_")} if f"{held}_" in vars(self) else {}
        save_parts(path, {"topics": self.to_part() | documents})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """From a file that `save` wrote, or a classifier's."""
        with open_parts(path, ["topics"]) as parts:
            return cls.from_parts(parts)

    def to_part(self) -> Part:
        settings = ("num_topics", "alpha", "beta", "iterations", "min_count", "seed", "max_share")
        cells = np.flatnonzero(self.counts_).astype(np.int32)  # most counts are zero
        return {
            "settings": {name: np.asarray(getattr(self, name)).tolist() for name in settings},
            "alpha": self.alpha_,
            "words": self.words_,
            "cells": cells,
            "counts": self.counts_.flat[cells].astype(np.int32),
        }

    @classmethod
    def from_parts(cls, parts: dict[str, Part]) -> Self:
        if (part := parts.get("topics")) is None:
            raise UserError("this model has no topics")
        lda = cls(**part["settings"])
        lda._set_vocabulary(Vocabulary(words_in(part)))
        cells = array_in(part, "cells", np.int32, None)
        counts = array_in(part, "counts", np.int32, len(cells))
        if min(cells.min(), counts.min()) < 0:
            raise ValueError("a topic count or its place is negative")
        lda.counts_ = np.zeros((len(lda.vocabulary), lda.num_topics), np.int32)
        lda.counts_.put(cells, counts)
        if "alpha" in part:
            lda.alpha_ = array_in(part, "alpha", np.float64, lda.num_topics)
        if "doc_counts" in part:
            lda.doc_counts_ = array_in(part, "doc_counts", np.int32, None, lda.num_topics)
        if "doc_topic" in part:
            lda.doc_topic_ = array_in(part, "doc_topic", np.float64, None, lda.num_topics)
        return lda
