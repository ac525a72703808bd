"""A corpus as word2vec and GloVe read it: words ranked by count, tokens cut into jobs."""

import numpy as np

from newscnn.corpus.corpus import Corpus
from newscnn.errors import UserError
from newscnn.wordvec.vectors import WordVectors


class Jobs:
    """Rank r is row r of the vectors. Any `earlier` words come first, then the commonest."""

    def __init__(
        self, corpus: Corpus, min_count: int, workers: int, earlier: WordVectors | None = None
    ) -> None:
        # Jobs translate their own tokens by `rank`, so the corpus is never copied whole.
        self.corpus, self.known = corpus, len(earlier or ())
        self.rank = np.full(len(corpus.vocabulary), -1, np.int32)
        if earlier:
            self.rank = earlier.vocabulary.ids(corpus.vocabulary.words)
        counts, new = corpus.counts(), corpus.commonest(1 if earlier else min_count)
        new = new[(self.rank[new] < 0) & (counts[new] >= min_count)]
        self.rank[new] = self.known + np.arange(len(new))
        self.words = [*(earlier or ()), *corpus.vocabulary_of(new).words]
        self.counts = np.zeros(len(self.words), np.int64)
        self.counts[self.rank[self.rank >= 0]] = counts[self.rank >= 0]
        if earlier and earlier.counts is not None:
            self.counts[: self.known] += earlier.counts
        if len(self.words) < 2:
            raise UserError(f"word vectors need two distinct words that occur {min_count}+ times")
        if not any(b.keep(self.rank[b.ids] >= 0).lengths.max() > 1 for b in corpus.batches(2**16)):
            raise UserError("no document holds two known words, so no word has a context")

        # Jobs are of equal size, whatever the lines' lengths, and end with a document if they can.
        size = int(np.clip(len(corpus.ids) // (16 * workers), 2**12, 2**16))
        cuts = np.arange(0, len(corpus.ids), size)
        ends = corpus.offsets[np.searchsorted(corpus.offsets, cuts)]
        self.cuts = np.unique([*np.where(ends - cuts < size, ends, cuts), len(corpus.ids)])

    def __len__(self) -> int:
        return len(self.cuts) - 1

    def tokens(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """A copy of one job's word ids, and where in them each document ends."""
        start, stop = self.cuts[number : number + 2]
        first, last = np.searchsorted(self.corpus.offsets, [start + 1, stop])
        ends = np.append(self.corpus.offsets[first:last], stop) - start
        return self.corpus.ids[start:stop].copy(), ends
