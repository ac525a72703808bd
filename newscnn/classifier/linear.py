"""A trained linear model: score = x . weights + bias, over the features of `ngrams.py`."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from newscnn.classifier.ngrams import NGrams
from newscnn.corpus.corpus import Corpus
from newscnn.storage.archive import Part, array_in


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
