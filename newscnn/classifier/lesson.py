"""What a member is given to learn from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from newscnn.classifier.recipes import Recipe
from newscnn.corpus.corpus import Corpus
from newscnn.corpus.splits import deal, split
from newscnn.encoder import Encoder
from newscnn.wordvec.vectors import WordVectors


class Labelled(NamedTuple):
    corpus: Corpus
    targets: np.ndarray  # (documents, classes): true for a document's own
    importance: np.ndarray  # (documents,): scikit-learn's sample_weight
    multi: bool = False  # whether a document may have any number of labels

    def select(self, documents: np.ndarray) -> Labelled:
        chosen = self.corpus.select(documents)
        return Labelled(chosen, self.targets[documents], self.importance[documents], self.multi)

    @property
    def strata(self) -> np.ndarray:
        """Each document's rarest class."""
        return (self.targets / (1 + self.targets.sum(axis=0, dtype=np.float32))).argmax(axis=1)

    @property
    def log_shares(self) -> np.ndarray:
        """The logits of a model that knows only how common each class is."""
        return np.log((self.sizes + 1) / (self.importance.sum() + 2)).astype(np.float32)

    @property
    def sizes(self) -> np.ndarray:
        """How much each class is represented."""
        return np.einsum("d,dc->c", self.importance, self.targets)


class Fold(NamedTuple):
    """A model learns from the `kept` documents, and is judged on the `held` ones."""

    kept: np.ndarray
    held: Labelled
    rows: np.ndarray  # where the held ones stand in the data; none, if they are a dev set


def one_fold(data: Labelled, share: float, seed: int) -> Fold:
    kept, out = split(data.corpus, data.strata, share, seed)
    return Fold(kept, data.select(out), out)


def many_folds(data: Labelled, count: int, seed: int) -> list[Fold]:
    """Each document is held out once. Too few documents make one fold, which holds none."""
    dealt = deal(data.corpus, data.strata, count, seed)
    held = [np.flatnonzero(dealt == fold) for fold in np.unique(dealt[dealt >= 0])]
    everything = np.arange(len(dealt))
    held = held or [everything[:0]]
    return [Fold(np.setdiff1d(everything, rows), data.select(rows), rows) for rows in held]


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
    encoder: Encoder | None = None
    cache: dict | None = None  # lessons that share one share their vectors and topics
    callback: Callable[[dict[str, Any]], Any] | None = None  # gets each epoch's scores

    @property
    def classes(self) -> int:
        return self.data.targets.shape[1]
