"""The three ways to find a linear model's weights.

svm           each feature is as free as naive Bayes finds it telling (Wang and Manning, 2012)
chi2-svm      only the features with the highest chi-square may have a weight
naive-bayes   multinomial, with add-one smoothing
"""

from itertools import pairwise
from typing import Any

import numpy as np

from newscnn.classifier.linear import Linear
from newscnn.classifier.ngrams import NGrams, choose_blocks, is_short
from newscnn.classifier.recipes import Recipe
from newscnn.classifier.svm import BIAS, Problem, descend
from newscnn.corpus.labelled import Labelled
from newscnn.kernels.rows import Rows
from newscnn.kernels.threads import share_jobs
from newscnn.progress import progress
from newscnn.storage.spool import Spool

PASSES = 8
MAX_CELLS = 2**26  # features times classes


class LinearTrainer:
    """Makes the features once, in shards of (documents, offsets, columns, values).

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
        self.classes, self.recipe, self.workers, self.start = classes, recipe, workers, start
        self.rng = np.random.default_rng(seed)
        short = is_short(corpus)
        self.cost = recipe.cost or (0.25 if short else 1.0)  # a few words are easy to overfit
        blocks = choose_blocks(recipe.ngrams, lang, short)
        wanted = Recipe.features if recipe.linear == "chi2-svm" else recipe.features
        limit = min(wanted, MAX_CELLS // classes // len(blocks))
        tfidf = recipe.linear != "naive-bayes"
        self.ngrams = start.ngrams if start else NGrams.fit(corpus, blocks, limit, tfidf, workers)

        # Documents often come sorted by class, so each shard is drawn from the whole corpus.
        count = min(len(corpus), 1 + len(corpus.ids) // 2**18)
        members = np.array_split(self.rng.permutation(len(corpus)), count)

        def make(worker: int, job: int) -> tuple[Any, ...]:
            matrix = self.ngrams.transform(corpus.select(members[first + job]))
            return members[first + job], matrix.indptr, matrix.indices, matrix.data

        self.shards, steps = Spool(), [*range(0, count, 2 * workers), count]
        for first, last in progress(pairwise(steps), "n-grams", total=len(steps) - 1, delay=0.5):
            for shard in share_jobs(make, last - first, workers):
                self.shards.append(*shard)

    def fit(self, *subsets: np.ndarray) -> list[Linear]:
        """A model for each list of documents. They train side by side, each on its own thread."""
        chosen = [np.isin(np.arange(len(self.labels)), documents) for documents in subsets]
        if self.recipe.linear == "naive-bayes":
            weights = [naive_bayes(self._counts(mask), self._sizes(mask)) for mask in chosen]
        else:
            weights = self._svms(chosen)
        # Rounded as the file will hold them, so that saving changes no prediction.
        return [Linear(self.ngrams, w.astype(np.float16).astype(np.float32)) for w in weights]

    def _sizes(self, chosen: np.ndarray) -> np.ndarray:
        return np.bincount(self.labels[chosen], minlength=self.classes)

    def _counts(self, chosen: np.ndarray) -> np.ndarray:
        """(features, classes): documents that hold the feature or, for naive Bayes, occurrences."""
        counts = np.zeros(self.ngrams.width * self.classes, np.float32)
        for documents, offsets, columns, values in self.shards:
            lengths = np.diff(offsets)
            amounts = np.repeat(chosen[documents].astype(np.float32), lengths)
            cells = columns * np.int64(self.classes) + np.repeat(self.labels[documents], lengths)
            np.add.at(counts, cells, amounts * values if self.ngrams.idf is None else amounts)
        return counts.reshape(-1, self.classes)

    def _svms(self, chosen: list[np.ndarray]) -> list[np.ndarray]:
        problems = [self._problem(self._counts(mask), self._sizes(mask)) for mask in chosen]

        def run_job(worker: int, job: int) -> None:
            descend(orders[job], documents, *matrix, problems[job])

        for _ in progress(range(PASSES), "SVM", unit="pass", delay=0.5):
            for documents, *matrix in self.shards:  # noqa: B007 (run_job reads them)
                orders = [self.rng.permutation(np.flatnonzero(mask[documents])) for mask in chosen]
                share_jobs(run_job, len(chosen), min(self.workers, len(chosen)))
        for problem in problems:
            problem.weights.array[0] *= BIAS
        return [problem.weights.array[:, : self.classes] for problem in problems]

    def _problem(self, counts: np.ndarray, sizes: np.ndarray) -> Problem:
        if self.recipe.linear == "chi2-svm":
            best = np.argsort(-chi_square(counts, sizes), kind="stable")[: self.recipe.features]
            freedom = np.zeros_like(counts)
            freedom[best] = 1
        else:
            freedom = bayes_freedom(counts)
        freedom[0] = 1
        own = np.eye(self.classes)
        # As in scikit-learn's "balanced": a miss costs more in a class with few documents.
        costs = self.cost * np.where(own, sizes.mean() / np.maximum(sizes, 1), 1)
        slack = Rows.of(0.5 / costs)
        slack.array[:, self.classes :] = 1  # the padding must not divide by zero
        weights = Rows.of(self.start.weights) if self.start else Rows.zeros(*counts.shape)
        weights.array[0] /= BIAS
        duals = Rows.zeros(len(self.labels), self.classes)
        return Problem(weights, Rows.of(freedom), Rows.of(2 * own - 1), slack, duals, self.labels)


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
