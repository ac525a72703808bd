"""The linear models: score = x . weights + bias, over the features of `ngrams.py`.

svm           each feature is as free as naive Bayes finds it telling (Wang and Manning, 2012)
chi2-svm      only the features with the highest chi-square may have a weight
naive-bayes   multinomial, with add-one smoothing
"""

import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from newscnn.archive import Part, array_in
from newscnn.classifier.ngrams import NGrams, choose_blocks, is_short
from newscnn.classifier.recipes import Recipe
from newscnn.classifier.svm import BIAS, Problem, descend
from newscnn.corpus.corpus import Corpus
from newscnn.corpus.labelled import Labelled
from newscnn.kernels import share_jobs
from newscnn.progress import progress
from newscnn.simd import Rows

PASSES = 8
MAX_CELLS = 2**26  # features times classes


@dataclass(eq=False)
class Linear:
    ngrams: NGrams
    weights: np.ndarray  # (features, classes); row 0 is the bias

    def scores(self, corpus: Corpus) -> np.ndarray:
        return self.ngrams.transform(corpus) @ self.weights + self.weights[0]

    def to_part(self) -> Part:
        return self.ngrams.to_part() | {"weights": self.weights.astype(np.float16)}

    @classmethod
    def from_part(cls, part: Part, classes: int) -> Self:
        ngrams = NGrams.from_part(part)
        weights = array_in(part, "weights", np.float16, ngrams.width, classes)
        return cls(ngrams, weights.astype(np.float32))


class LinearTrainer:
    """Makes the features once, and keeps them in a temporary file, since they can outgrow memory.

    Given `start`, its features are used, and the weights are held near its own instead of zero.
    """

    def __init__(
        self,
        data: Labelled,
        classes: int,
        recipe: Recipe,
        lang: str,
        seed: int,
        workers: int,
        start: Linear | None = None,
    ) -> None:
        corpus, self.labels = data
        self.classes, self.recipe, self.start = classes, recipe, start
        self.rng = np.random.default_rng(seed)
        short = is_short(corpus)
        self.cost = recipe.cost or (0.25 if short else 1.0)  # a few words are easy to overfit
        blocks = choose_blocks(recipe.ngrams, lang, short)
        wanted = Recipe.features if recipe.linear == "chi2-svm" else recipe.features
        limit, tfidf = (
            min(wanted, MAX_CELLS // classes // len(blocks)),
            recipe.linear != "naive-bayes",
        )
        self.ngrams = start.ngrams if start else NGrams.fit(corpus, blocks, limit, tfidf, workers)

        # Documents often come sorted by class, so each shard is drawn from the whole corpus.
        order = self.rng.permutation(len(corpus))
        count = min(len(corpus), 1 + len(corpus.ids) // 2**18)
        self._members = np.array_split(order, count)
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed with this object)
        weakref.finalize(self, self._file.close)

        def make(worker: int, job: int) -> Any:
            return self.ngrams.transform(corpus.select(self._members[first + job]))

        steps = [*range(0, count, 2 * workers), count]
        for first, last in progress(pairwise(steps), "n-grams", total=len(steps) - 1, delay=0.5):
            for matrix in share_jobs(make, last - first, workers):
                for array in (matrix.indptr, matrix.indices, matrix.data):
                    np.save(self._file, array)

    def _shards(self, chosen: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Each shard's chosen rows, its documents, and its offsets, columns and values."""
        self._file.seek(0)
        for documents in self._members:
            arrays = [np.load(self._file) for _ in range(3)]
            yield np.flatnonzero(chosen[documents]), documents, *arrays

    def fit(self, documents: np.ndarray) -> Linear:
        """Learn from these documents of the corpus."""
        chosen = np.isin(np.arange(len(self.labels)), documents)
        sizes = np.bincount(self.labels[chosen], minlength=self.classes)
        counts = self._counts(chosen)
        if self.recipe.linear == "naive-bayes":
            weights = np.log((counts + 1) / (counts + 1).sum(axis=0))
            weights[0] = np.log((sizes + 1) / (sizes + 1).sum())
            weights -= weights.mean(axis=1, keepdims=True)  # changes no probability
        elif self.recipe.linear == "chi2-svm":
            best = np.argsort(-chi_square(counts, sizes), kind="stable")[: self.recipe.features]
            freedom = np.zeros_like(counts)
            freedom[best] = 1
            weights = self._svm(chosen, sizes, freedom)
        else:
            weights = self._svm(chosen, sizes, bayes_freedom(counts))
        # Rounded as the file will hold them, so that saving changes no prediction.
        return Linear(self.ngrams, weights.astype(np.float16).astype(np.float32))

    def _counts(self, chosen: np.ndarray) -> np.ndarray:
        """(features, classes): documents that hold the feature or, for naive Bayes, occurrences."""
        counts = np.zeros(self.ngrams.width * self.classes, np.float32)
        for _, documents, offsets, columns, values in self._shards(chosen):
            lengths = np.diff(offsets)
            amounts = np.repeat(chosen[documents].astype(np.float32), lengths)
            cells = columns * np.int64(self.classes) + np.repeat(self.labels[documents], lengths)
            np.add.at(counts, cells, amounts * values if self.ngrams.idf is None else amounts)
        return counts.reshape(-1, self.classes)

    def _svm(self, chosen: np.ndarray, sizes: np.ndarray, freedom: np.ndarray) -> np.ndarray:
        freedom[0] = 1
        own = np.eye(self.classes)
        # As in scikit-learn's "balanced": a miss costs more in a class with few documents.
        costs = self.cost * np.where(own, sizes.mean() / np.maximum(sizes, 1), 1)
        slack = Rows.of(0.5 / costs)
        slack.array[:, self.classes :] = 1  # the padding must not divide by zero
        weights, duals = (Rows.zeros(n, self.classes) for n in (len(freedom), len(chosen)))
        if self.start:
            weights = Rows.of(self.start.weights)
            weights.array[0] /= BIAS
        problem = Problem(
            weights, Rows.of(freedom), Rows.of(2 * own - 1), slack, duals, self.labels
        )
        for _ in progress(range(PASSES), "SVM", unit="pass", delay=0.5):
            for rows, *shard in self._shards(chosen):
                descend(self.rng.permutation(rows), *shard, problem)
        weights.array[0] *= BIAS
        return weights.array[:, : self.classes]


def bayes_freedom(counts: np.ndarray) -> np.ndarray:
    """|log p(feature | class) / p(feature | other classes)|, at mean 1 over features' uses."""
    total = counts.sum(axis=1, keepdims=True)
    inside, outside = counts + np.float32(0.2), total - counts + np.float32(0.2)
    ratio = np.log(inside / outside * (outside.sum(axis=0) / inside.sum(axis=0)))
    freedom = np.abs(ratio) + np.float32(0.05)
    return freedom * ((total.sum() + 1) / (total.T @ freedom + 1))


def chi_square(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each feature, the highest over the classes of the 2 x 2 table's statistic."""
    total, holders = float(sizes.sum()), counts.sum(axis=1, keepdims=True)
    spread = holders * (total - holders) * sizes * (total - sizes)
    return (total * (total * counts - holders * sizes) ** 2 / np.maximum(spread, 1)).max(axis=1)
