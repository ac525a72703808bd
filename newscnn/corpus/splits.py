"""Holding documents out. Copies of a text stay together, or a score would reward remembering.

`strata` gives each document's class, so that every part gets its share of each.
"""

import zlib
from itertools import pairwise

import numpy as np

from newscnn.corpus.corpus import Corpus


def split(
    corpus: Corpus, strata: np.ndarray, share: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The documents kept, and those held out: about this share of each class, but never all."""
    firsts, copy_of = distinct(corpus)
    rng, held = np.random.default_rng(seed), np.zeros(len(firsts), bool)
    for label in np.unique(strata):
        members = rng.permutation(np.flatnonzero(strata[firsts] == label))
        held[members[: max(0, min(round(share * len(members)), len(members) - 1))]] = True
    for label in np.setdiff1d(strata, strata[~held[copy_of]]):  # other classes have its texts
        held[copy_of[strata == label]] = False
    return np.flatnonzero(~held[copy_of]), np.flatnonzero(held[copy_of])


def deal(corpus: Corpus, strata: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each document's fold. A class's only text gets -1: a model must see it to know the class."""
    firsts, copy_of = distinct(corpus)
    order = np.random.default_rng(seed).permutation(len(firsts))
    order = order[np.argsort(strata[firsts][order], kind="stable")]
    dealt = np.empty(len(firsts), int)
    dealt[order] = np.arange(len(order)) % folds
    for label in np.unique(strata):
        if len(set(dealt[texts := copy_of[strata == label]])) == 1:
            dealt[texts] = -1
    return dealt[copy_of]


def distinct(corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct text first stands, and which of them each document is."""
    spans = (corpus.ids[start:stop] for start, stop in pairwise(corpus.offsets))
    digests = [zlib.crc32(span.data) << 31 | len(span) for span in spans]
    _, firsts, copy_of = np.unique(digests, return_index=True, return_inverse=True)
    return firsts, copy_of
