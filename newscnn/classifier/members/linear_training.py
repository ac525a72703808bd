"""The three ways to find a linear model's weights. Each gives the bias in row 0.

svm           each feature is as free as naive Bayes finds it telling (Wang and Manning, 2012)
chi2-svm      only the features with the highest chi-square may have a weight
naive-bayes   multinomial, with add-one smoothing
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from newscnn.classifier.lesson import Lesson
from newscnn.classifier.members.ngrams import NGrams, choose_blocks, is_short
from newscnn.classifier.members.svm import BIAS, Problem, descend
from newscnn.classifier.recipes import Recipe
from newscnn.corpus.corpus import Corpus
from newscnn.kernels.compiling import hot_kernel
from newscnn.kernels.rows import Rows, add_to, load
from newscnn.kernels.threads import share_jobs
from newscnn.progress import progress
from newscnn.storage.spool import Spool

PASSES = 8
MAX_CELLS = 2**26  # features times classes


def feature_limit(lesson: Lesson, blocks: int) -> int:
    """The most n-grams in a block."""
    wanted = Recipe.features if lesson.recipe.linear == "chi2-svm" else lesson.recipe.features
    return min(wanted, MAX_CELLS // lesson.classes // blocks)


def fit_ngrams(lesson: Lesson, text: Corpus) -> NGrams:
    blocks = choose_blocks(lesson.recipe.ngrams, text, lesson.lang)
    empty = NGrams.empty(blocks, tfidf=lesson.recipe.linear != "naive-bayes")
    return empty.extended(text, feature_limit(lesson, len(blocks)), lesson.workers)


class LinearTrainer:
    """Makes the features once, in shards of (documents, offsets, columns, values)."""

    def __init__(self, ngrams: NGrams, lesson: Lesson) -> None:
        corpus, targets, self.importance, _ = lesson.data
        self.ngrams, self.lesson, self.targets = ngrams, lesson, Rows.of(targets, np.int8)
        self.rng, workers = np.random.default_rng(lesson.seed), lesson.workers
        self.cost = lesson.recipe.cost or (0.25 if is_short(corpus) else 1.0)  # few words overfit

        # Documents often come sorted by class, so each shard is drawn from the whole corpus.
        count = min(len(corpus), 1 + len(corpus.ids) // 2**18)
        members = np.array_split(self.rng.permutation(len(corpus)), count)

        def make(worker: int, job: int) -> tuple[Any, ...]:
            matrix = ngrams.matrix(corpus.select(members[first + job]))
            return members[first + job], matrix.indptr, matrix.indices, matrix.data

        self.shards, steps = Spool(), [*range(0, count, 2 * workers), count]
        for first, last in progress(pairwise(steps), "n-grams", total=len(steps) - 1, delay=0.5):
            for shard in share_jobs(make, last - first, workers):
                self.shards.append(*shard)

    def fit(self, subsets: list[np.ndarray]) -> Iterator[np.ndarray]:
        """Weights for each list of documents. Two train side by side, each on its own thread."""
        everything = np.arange(len(self.importance))
        for first in range(0, len(subsets), 2):
            pair = [self.importance * np.isin(everything, s) for s in subsets[first : first + 2]]
            if self.lesson.recipe.linear == "naive-bayes":
                yield from (naive_bayes(*self._counts(importance)) for importance in pair)
            else:
                yield from self._svms(pair)

    def _counts(self, importance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """In each class, the documents that hold each feature (naive Bayes: its occurrences), and
        all the documents."""
        classes, counts = self.lesson.classes, Rows.zeros(self.ngrams.width, self.lesson.classes)
        for documents, offsets, columns, values in self.shards:
            amounts = np.ones_like(values) if self.ngrams.tfidf else values
            _add_counts(documents, offsets, columns, amounts, self.targets, importance, counts)
        sizes = self.lesson.data._replace(importance=importance).sizes
        return counts.array[:, :classes], sizes

    def _svms(self, importances: list[np.ndarray]) -> list[np.ndarray]:
        problems = [self._problem(importance) for importance in importances]

        def run_job(worker: int, job: int) -> None:
            descend(orders[job], documents, *matrix, problems[job])

        for _ in progress(range(PASSES), "SVM", unit="pass", delay=0.5):
            for documents, *matrix in self.shards:  # noqa: B007 (run_job reads them)
                orders = [self.rng.permutation(np.flatnonzero(i[documents])) for i in importances]
                share_jobs(run_job, len(problems), self.lesson.workers)
        for problem in problems:
            problem.weights.array[0] *= BIAS
        return [problem.weights.array[:, : self.lesson.classes] for problem in problems]

    def _problem(self, importance: np.ndarray) -> Problem:
        recipe, (counts, sizes) = self.lesson.recipe, self._counts(importance)
        if recipe.linear == "chi2-svm":
            best = np.argsort(-chi_square(counts, sizes), kind="stable")[: recipe.features]
            freedom = np.zeros_like(counts)
            freedom[best] = 1
        else:
            freedom = bayes_freedom(counts)
        freedom[0] = 1
        # As in scikit-learn's "balanced": a miss costs more in a class with few documents.
        extra = Rows.of(sizes.mean() / np.where(sizes > 0, sizes, 1)[None] - 1)
        weights, duals = Rows.zeros(*counts.shape), Rows.zeros(len(importance), len(sizes))
        costs = (self.cost * importance).astype(np.float32)
        return Problem(weights, Rows.of(freedom), self.targets, costs, extra, duals)


@hot_kernel
def _add_counts(
    documents: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    amounts: np.ndarray,
    targets: Rows,
    importance: np.ndarray,
    counts: Rows,
) -> None:
    for row, i in enumerate(documents):
        own = importance[i] * load(targets, i)
        for n in range(offsets[row], offsets[row + 1]):
            add_to(counts, columns[n], amounts[n] * own)


def naive_bayes(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """log p(feature | class), with log p(class) in row 0."""
    weights = np.log((counts + 1) / (counts + 1).sum(axis=0))
    weights[0] = np.log((sizes + 1) / (sizes + 1).sum())
    return weights - weights.mean(axis=1, keepdims=True)  # changes no probability


def bayes_freedom(counts: np.ndarray) -> np.ndarray:
    """|log p(feature | class) / p(feature | other classes)|, at mean 1 over features' uses."""
    total = counts.sum(axis=1, keepdims=True)
    inside, outside = counts + 0.2, (total + 0.2) - counts
    outside *= inside.sum(axis=0) / outside.sum(axis=0)  # in place: these arrays are large
    ratio = np.log(np.divide(inside, outside, out=inside), out=inside)
    freedom = np.add(np.abs(ratio, out=ratio), 0.05, out=ratio)
    freedom *= (total.sum() + 1) / (total.T @ freedom + 1)
    return freedom


def chi_square(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each feature, the highest over the classes of the 2 x 2 table's statistic."""
    total, holders = float(sizes.sum()), counts.sum(axis=1, keepdims=True)
    spread = holders * (total - holders) * sizes * (total - sizes)
    return (total * (total * counts - holders * sizes) ** 2 / np.maximum(spread, 1)).max(axis=1)
