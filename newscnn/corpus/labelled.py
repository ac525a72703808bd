"""Documents with their labels, and holding some of them out."""

import zlib
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from newscnn.corpus.corpus import Corpus


class Labelled(NamedTuple):
    corpus: Corpus
    labels: np.ndarray  # one for each document

    def select(self, documents: np.ndarray) -> "Labelled":
        return Labelled(self.corpus.select(documents), self.labels[documents])

    def split(self, share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The documents kept, and those held out: about this share of each class, but never all.

        Copies of a text stay on one side, or the held-out score would reward remembering them.
        """
        corpus, labels = self
        spans = (corpus.ids[start:stop] for start, stop in pairwise(corpus.offsets))
        digests = [zlib.crc32(span.data) << 31 | len(span) for span in spans]
        _, firsts, group = np.unique(digests, return_index=True, return_inverse=True)
        rng, held = np.random.default_rng(seed), np.zeros(len(firsts), bool)
        for label in np.unique(labels):
            members = rng.permutation(np.flatnonzero(labels[firsts] == label))
            held[members[: max(0, min(round(share * len(members)), len(members) - 1))]] = True
        for label in np.setdiff1d(labels, labels[~held[group]]):  # other classes have its texts
            held[group[labels == label]] = False
        return np.flatnonzero(~held[group]), np.flatnonzero(held[group])
