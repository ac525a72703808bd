"""Everything that a classifier is trained and tested on, tokenized once."""

import hashlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from newscnn.classifier.classifier import Classifier
from newscnn.corpus.corpus import Corpus
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.wordvec.vectors import WordVectors


class Split(NamedTuple):
    corpus: Corpus
    labels: np.ndarray  # one for each document, as they were read

    def select(self, documents: np.ndarray) -> Split:
        return Split(self.corpus.select(documents), self.labels[documents])

    def parted(self) -> tuple[Split, Corpus]:
        """The documents that have a label, and the rest."""
        blank = np.array([label is None for label in self.labels], bool)
        labelled = self.select(np.flatnonzero(~blank))
        if tuple in map(type, self.labels):  # so that every part of it is seen to be multi-label
            lists = (own if type(own) is tuple else (own,) for own in labelled.labels)
            labelled = labelled._replace(labels=np.fromiter(lists, object))
        return labelled, self.corpus.select(np.flatnonzero(blank))


@dataclass
class Dataset:
    tokenizer: Tokenizer
    stop_words: list[str] | None
    train: Split
    dev: Split | None = None
    test: Split | None = None
    unlabelled: Corpus | None = None
    vectors: WordVectors | None = None

    def fit(
        self, recipe: str, settings: dict[str, Any], seed: int, workers: int | None, **options: Any
    ) -> Classifier:
        reading: dict[str, Any] = {"tokenizer": self.tokenizer, "stop_words": self.stop_words}
        model = Classifier(recipe, seed=seed, workers=workers, **reading, **settings)
        extras: dict[str, Any] = {"unlabelled": self.unlabelled or (), "vectors": self.vectors}
        corpus, labels = self.train
        return model.fit(corpus, labels, dev=self.dev, **extras, **options)

    def digest(self) -> str:
        """Changes whenever anything here does."""
        splits = [
            (part.corpus.digest(), part.labels.tolist()) if part else None
            for part in (self.train, self.dev, self.test)
        ]
        extras = (
            self.unlabelled and self.unlabelled.digest(),
            self.vectors and self.vectors.index_to_key,
        )
        digest = hashlib.sha256(ascii([self.tokenizer, self.stop_words, splits, extras]).encode())
        digest.update(self.vectors.vectors.tobytes() if self.vectors else b"")
        return digest.hexdigest()
