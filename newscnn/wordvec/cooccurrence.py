"""GloVe's counts: X_ij grows by 1/d each time words i and j stand d apart in a document.

X is symmetric, so only pairs with i <= j are kept. It can outgrow memory, so its rows are dealt
into shards that are counted one at a time, shuffled, and left in a temporary file.
"""

from collections.abc import Iterator

import numpy as np

from newscnn.kernels.compiling import kernel
from newscnn.kernels.threads import share_jobs
from newscnn.progress import progress
from newscnn.storage.spool import Spool
from newscnn.wordvec.jobs import Jobs

PAIR = np.dtype((np.record, [("first", np.int32), ("second", np.int32), ("count", np.float32)]))


class Cooccurrences:
    def __init__(
        self, jobs: Jobs, window: int, max_pairs: int, workers: int, rng: np.random.Generator
    ) -> None:
        ids, offsets, words = jobs.corpus.ids, jobs.corpus.offsets, len(jobs.counts)
        places, starts = _places(ids, jobs.rank, jobs.counts)
        # Word j has at most j + 1 partners i <= j, and at most 2 * window for each time it occurs.
        room = np.minimum(np.arange(words) + 1, 2 * window * jobs.counts)
        shards = min(-(-room.sum() // max_pairs), words)

        def count(worker: int, job: int) -> np.ndarray:
            rows = np.arange(shard, words, shards)[job::workers].copy()
            pairs = np.empty(room[rows].sum(), PAIR)
            return pairs[: _count(rows, places, starts, ids, offsets, jobs.rank, window, pairs)]

        self._spool, self.size = Spool(), 0
        for shard in progress(range(shards), "counting pairs", unit="shard"):  # noqa: B007
            pairs = np.concatenate(share_jobs(count, workers, workers))
            self._spool.append(pairs.take(rng.permutation(len(pairs))))
            self.size += len(pairs)

    def shards(self) -> Iterator[np.ndarray]:
        """Arrays of `PAIR`, in which each pair stands once."""
        return (pairs.view(PAIR) for (pairs,) in self._spool)


@kernel
def _places(ids: np.ndarray, rank: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An index of the text: word w stands at `places[starts[w]:starts[w + 1]]`."""
    starts = np.zeros(len(counts) + 1, np.int64)
    for word, count in enumerate(counts):
        starts[word + 1] = starts[word] + count
    places, filled = np.empty(starts[-1], np.uint32), starts.copy()
    for place in range(len(ids)):
        word = rank[ids[place]]
        if word >= 0:
            places[filled[word]] = place
            filled[word] += 1
    return places, starts


@kernel
def _count(
    rows: np.ndarray,
    places: np.ndarray,
    starts: np.ndarray,
    ids: np.ndarray,
    offsets: np.ndarray,
    rank: np.ndarray,
    window: int,
    pairs: np.ndarray,
) -> int:
    """For each word j of `rows`, visit its places and add up its neighbours i <= j."""
    totals, size = np.zeros(len(starts)), 0
    for j in rows:
        first = size
        for n in range(starts[j], starts[j + 1]):
            place = np.int64(places[n])
            document = np.searchsorted(offsets, place, side="right")
            start, end = offsets[document - 1], offsets[document]
            for other in range(max(start, place - window), min(end, place + window + 1)):
                i = rank[ids[other]]
                if 0 <= i <= j and other != place:
                    if totals[i] == 0:
                        pairs[size].first, pairs[size].second = i, j
                        size += 1
                    totals[i] += 1 / abs(other - place)
        for pair in pairs[first:size]:
            pair.count, totals[pair.first] = totals[pair.first], 0
    return size
