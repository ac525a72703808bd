"""What a member is given to learn from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from newscnn.classifier.recipes import Recipe
from newscnn.corpus.corpus import Corpus
from newscnn.wordvec.vectors import WordVectors


class Labelled(NamedTuple):
    corpus: Corpus
    targets: np.ndarray  # (documents, classes): true for a document's own
    importance: np.ndarray  # (documents,): scikit-learn's sample_weight

    def select(self, documents: np.ndarray) -> "Labelled":
        chosen = self.corpus.select(documents)
        return Labelled(chosen, self.targets[documents], self.importance[documents])

    @property
    def sizes(self) -> np.ndarray:
        """How much each class is represented."""
        return np.einsum("d,dc->c", self.importance, self.targets)


class Fold(NamedTuple):
    """A model learns from the `kept` documents, and is judged on the `held` ones."""

    kept: np.ndarray
    held: Labelled


@dataclass(frozen=True)
class Lesson:
    data: Labelled
    folds: list[Fold]
    unlabelled: Corpus
    recipe: Recipe
    lang: str
    seed: int
    workers: int
    earlier: float = 0.0  # how many labelled documents the member has learned from before
    vectors: WordVectors | None = None  # to start from
    cache: dict | None = None  # lessons that share one share their vectors and topics
    callback: Callable[[dict[str, Any]], Any] | None = None  # gets each epoch's scores

    @property
    def classes(self) -> int:
        return self.data.targets.shape[1]
