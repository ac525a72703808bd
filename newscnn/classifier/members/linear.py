"""The linear member: score = x . weights + bias, over the features of `ngrams.py`."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from newscnn.classifier.correction import correction
from newscnn.classifier.lesson import Lesson
from newscnn.classifier.members.linear_training import LinearTrainer, feature_limit, fit_ngrams
from newscnn.classifier.members.ngram_kernels import add_scores
from newscnn.classifier.members.ngrams import NGrams
from newscnn.classifier.recipes import Recipe
from newscnn.corpus.corpus import Corpus
from newscnn.kernels.rows import Rows
from newscnn.storage.archive import Part, array_in


@dataclass(eq=False)
class Linear:
    PART: ClassVar[str] = "linear"
    SAY: ClassVar[float] = 0

    ngrams: NGrams
    weights: Rows  # (features, classes), in units of `step`
    step: float
    bias: np.ndarray

    @classmethod
    def of(cls, ngrams: NGrams, weights: np.ndarray, bias: np.ndarray, compact: bool) -> Self:
        """Compact weights take a byte each. They are small in the file, and in the cache."""
        known, step = weights[1:], 1.0  # row 0 is for unknown n-grams, which say nothing
        if compact:
            step = float(np.abs(known).max(initial=1e-30)) / 127
            known = np.rint(known / np.float32(step))
        rows = Rows.zeros(len(weights), len(bias), np.int8 if compact else np.float32)
        rows.array[1:, : len(bias)] = known
        return cls(ngrams, rows, step, bias.astype(np.float32))

    @classmethod
    def fit(cls, lesson: Lesson) -> tuple[Self, list[np.ndarray]]:
        """The member that stays has seen every document. Its twins, which have not, are judged."""
        ngrams, everything = fit_ngrams(lesson, lesson.data.corpus), len(lesson.data.corpus)
        subsets = [fold.kept for fold in lesson.folds]
        if len(subsets[-1]) < everything:
            subsets.append(np.arange(everything))
        solutions = LinearTrainer(ngrams, lesson).fit(subsets)
        models = [cls.of(ngrams, w, w[0], lesson.recipe.compact) for w in solutions]
        twins = zip(models, lesson.folds, strict=False)
        return models[-1], [twin.scores(fold.held.corpus) for twin, fold in twins]

    def continued(self, lesson: Lesson, trust: float, others: np.ndarray) -> Self:
        """The new documents' n-grams get columns too."""
        data, old = lesson.data, self.ngrams
        ngrams = old.extended(data.corpus, feature_limit(lesson, len(old.blocks)), lesson.workers)
        had_column = np.append(True, old.has_column()[ngrams.has_column()])
        weights = np.zeros((ngrams.width, lesson.classes), np.float32)
        weights[had_column] = self.weights.array[:, : lesson.classes] * np.float32(self.step)
        shares = np.zeros(ngrams.width)
        shares[had_column] = old.frequencies / old.documents

        # In the earlier documents, a feature had the same typical value, but its old frequency.
        x = ngrams.matrix(data.corpus)
        used = np.unique(x.indices)
        x = x[:, used]
        typical = x.sum(axis=0) / x.sign().sum(axis=0)
        mean, squares = shares[used] * typical, shares[used] * typical**2
        scores = x @ weights[used] + self.bias
        kept = lesson.folds[0].kept
        change = correction(x, mean, squares, trust * scores + others, lesson, kept) / trust
        weights[used] += change
        return self.of(ngrams, weights, self.bias - mean @ change, lesson.recipe.compact)

    def scores(self, corpus: Corpus) -> np.ndarray:
        totals = Rows.zeros(len(corpus), len(self.bias))
        for cells in self.ngrams.cells(corpus):
            add_scores(*cells, self.weights, totals)
        return totals.array[:, None, : len(self.bias)] * np.float32(self.step) + self.bias

    @property
    def trust(self) -> list[float]:
        """An SVM's scores lie near +-1 and need stretching. Naive Bayes is too sure of itself."""
        return [4.0 if self.ngrams.tfidf else 0.3]

    def knows(self, corpus: Corpus) -> np.ndarray:
        return self.ngrams.knows(corpus)

    def topics(self, corpus: Corpus) -> None:
        return None

    def to_parts(self) -> dict[str, Part]:
        weights = self.weights.array[:, : len(self.bias)]
        own = {"weights": weights, "step": self.step, "bias": self.bias}
        return {self.PART: self.ngrams.to_part() | own}

    @classmethod
    def from_parts(cls, parts: dict[str, Part], recipe: Recipe, classes: int) -> Self:
        part, kind = parts[cls.PART], np.int8 if recipe.compact else np.float32
        ngrams = NGrams.from_part(part)
        weights = Rows.of(array_in(part, "weights", kind, ngrams.width, classes), kind)
        del part["weights"]  # the next member can use the memory
        if not np.isfinite(part["step"]):
            raise ValueError("the weights' step is not a number")
        return cls(ngrams, weights, part["step"], array_in(part, "bias", np.float32, classes))


class TaughtNGrams(Linear):
    """The same kind of model, with weights from co-training. It knows the unlabelled n-grams."""

    PART, SAY = "ngrams", 1.5

    @classmethod
    def untaught(cls, text: Corpus, pool: Corpus, lesson: Lesson) -> tuple[Self, Any]:
        ngrams = fit_ngrams(lesson, pool)
        nothing = cls.of(ngrams, np.zeros((1, 1)), np.zeros(1), lesson.recipe.compact)
        return nothing, ngrams.matrix(pool)

    def taught(self, weights: np.ndarray, bias: np.ndarray) -> Self:
        return self.of(self.ngrams, weights, bias, compact=self.weights.array.dtype == np.int8)
