"""A corpus as word2vec and GloVe read it: words ranked by count, tokens cut into jobs."""

import numpy as np

from newscnn.corpus.corpus import Corpus
from newscnn.errors import UserError


class Text:
    """Rank r, from 0 for the commonest word, is row r of the vectors."""

    def __init__(self, corpus: Corpus, min_count: int, workers: int) -> None:
        self.corpus = corpus
        self.kept = corpus.commonest(min_count)  # each rank's id in the corpus
        self.counts = corpus.counts()[self.kept]
        if len(self.kept) < 2:
            raise UserError(f"word vectors need two distinct words that occur {min_count}+ times")
        # Jobs translate their own tokens by this table, so the corpus is never copied whole.
        self.rank = np.full(len(corpus.vocabulary), -1, np.int32)
        self.rank[self.kept] = np.arange(len(self.kept))
        if not any(b.keep(self.rank[b.ids] >= 0).lengths.max() > 1 for b in corpus.batches(2**16)):
            raise UserError("no document holds two known words, so no word has a context")

        # Jobs are of equal size, whatever the lines' lengths, and end with a document if they can.
        size = int(np.clip(len(corpus.ids) // (16 * workers), 2**12, 2**16))
        cuts = np.arange(0, len(corpus.ids), size)
        ends = corpus.offsets[np.searchsorted(corpus.offsets, cuts)]
        self.cuts = np.unique([*np.where(ends - cuts < size, ends, cuts), len(corpus.ids)])
        self.jobs = len(self.cuts) - 1

    def job(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """A copy of one job's word ids, and where in them each document ends."""
        start, stop = self.cuts[number : number + 2]
        first, last = np.searchsorted(self.corpus.offsets, [start + 1, stop])
        ends = np.append(self.corpus.offsets[first:last], stop) - start
        return self.corpus.ids[start:stop].copy(), ends
