"""What three members share: a document is one vector x, and its score is x . weights + bias."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from newscnn.classifier.correction import correction
from newscnn.classifier.lesson import Lesson
from newscnn.corpus.corpus import Corpus
from newscnn.storage.archive import Part, array_in
from newscnn.wordvec.evaluation import unit

COST = 0.15  # holds a new head's weights smaller than a correction's


@dataclass(eq=False, kw_only=True)
class Dense:
    """A subclass says how it `learned` to make `vectors`, and how it is stored."""

    SAY: ClassVar[float] = 1.0

    centre: np.ndarray = field(default_factory=lambda: np.zeros(1))  # the typical vector
    weights: np.ndarray = field(default_factory=lambda: np.zeros(1))  # (size, classes)
    bias: np.ndarray = field(default_factory=lambda: np.zeros(1))

    @classmethod
    def learned(cls, text: Corpus, lesson: Lesson) -> Self:
        raise NotImplementedError

    def vectors(self, corpus: Corpus) -> np.ndarray:
        raise NotImplementedError

    def features(self, corpus: Corpus) -> np.ndarray:
        """x: the direction in which a document differs from the typical one."""
        return self._centred(unit(self.vectors(corpus)))

    def _centred(self, directions: np.ndarray) -> np.ndarray:
        return unit(directions - self.centre) * directions.any(axis=1, keepdims=True)

    @classmethod
    def untaught(cls, text: Corpus, pool: Corpus, lesson: Lesson) -> tuple[Self, Any]:
        member = cls.learned(text, lesson)
        directions = unit(member.vectors(pool))
        member.centre = directions.mean(axis=0, dtype=np.float32)
        return member, member._centred(directions)

    def taught(self, weights: np.ndarray, bias: np.ndarray) -> Self:
        return replace(self, weights=weights.astype(np.float32), bias=bias.astype(np.float32))

    @classmethod
    def fit(cls, lesson: Lesson) -> tuple[Self, list[np.ndarray]]:
        """Logistic regression, as a correction to a model that knows only the classes' sizes."""
        lesson = replace(lesson, recipe=replace(lesson.recipe, cost=COST))
        member, x = cls.untaught(lesson.data.corpus, lesson.data.corpus, lesson)
        start = member.taught(np.zeros((x.shape[1], lesson.classes)), lesson.data.log_shares)
        scores = []
        for kept, held, rows in lesson.folds:
            twin = start._corrected(x, lesson, kept)
            scores.append(twin._scores(x[rows]) if len(rows) else twin.scores(held.corpus))
        return start._corrected(x, lesson, np.arange(len(x))), scores

    def continued(self, lesson: Lesson, trust: float, others: np.ndarray) -> Self:
        x = self.features(lesson.data.corpus)
        return self._corrected(x, lesson, lesson.folds[0].kept, trust, others)

    def _corrected(
        self, x: np.ndarray, lesson: Lesson, kept: np.ndarray, trust: float = 1.0, others: Any = 0
    ) -> Self:
        mean, squares = np.zeros(x.shape[1]), np.full(x.shape[1], 1 / x.shape[1])
        change = correction(x, mean, squares, trust * self._scores(x)[:, 0] + others, lesson, kept)
        return self.taught(self.weights + change / trust, self.bias)

    def scores(self, corpus: Corpus) -> np.ndarray:
        return self._scores(self.features(corpus))

    def _scores(self, x: np.ndarray) -> np.ndarray:
        return (x @ self.weights + self.bias).astype(np.float32)[:, None]

    @property
    def trust(self) -> list[float]:
        return [1.0]

    def topics(self, corpus: Corpus) -> Any:
        return None

    def head(self) -> Part:
        return {"centre": self.centre, "weights": self.weights, "bias": self.bias}

    def with_head(self, part: Part, size: int, classes: int) -> Self:
        self.centre = array_in(part, "centre", np.float32, size)
        weights = array_in(part, "weights", np.float32, size, classes)
        return self.taught(weights, array_in(part, "bias", np.float32, classes))
