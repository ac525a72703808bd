"""The linear models' features: TF-IDF over hashed n-grams of words and of characters.

There are up to five blocks of features. Each is scaled to a length of its own, so that the many
character n-grams do not drown the few words:

    words, pairs   the words, and each two that follow one another
    characters     n-grams of characters
    opening        the same in the headline and lead, which say what a story is about
    ending         the same in the last words, where a story names its source

An n-gram is never spelled out: it is a hash of its parts, cut down to one of four million buckets.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from newscnn.corpus.corpus import Corpus
from newscnn.errors import check_choice, check_range
from newscnn.kernels.threads import share_jobs
from newscnn.storage.archive import Part, array_in

BITS = 22
SHORT = 64  # tokens in the median document, below which a corpus is headlines, tweets or the like
MULTIPLIER = np.uint32(2654435761)  # 2^32 over the golden ratio, which scatters bits well


def is_short(corpus: Corpus) -> bool:
    return bool(np.median(corpus.lengths) < SHORT)


def hashed(corpus: Corpus) -> np.ndarray:
    return corpus.vocabulary.hashes[corpus.ids]


@dataclass(frozen=True)
class Block:
    weight: float
    sizes: tuple[int, ...]  # the n of its n-grams
    gap: str | None = None  # None for words; for characters, what stands between two words
    span: int = 0  # only the first so many tokens, or the last if negative; 0 for all

    def __post_init__(self) -> None:
        check_range("weight", self.weight, 0.0, 10.0)
        check_choice("gap", self.gap, (None, "", " "))
        for size in (len(self.sizes), *self.sizes):
            check_range("an n-gram's size", size, 1, 8)

    def bags(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(document, bucket, count) for each distinct n-gram of each document."""
        if self.span:
            corpus = corpus.head(self.span) if self.span > 0 else corpus.tail(-self.span)
        if self.gap is not None:
            corpus = corpus.spelled(spaces=bool(self.gap))
        symbols = hashed(corpus)
        # A key holds a document's number above a bucket's. If it fits 32 bits, it sorts sooner.
        kind: Any = np.uint32 if len(corpus) <= 2 ** (32 - BITS) else np.int64
        documents = np.repeat(np.arange(len(corpus), dtype=kind) << BITS, corpus.lengths)
        hashes, keys = np.zeros_like(symbols), []
        for n in range(1, max(self.sizes) + 1):
            starts = len(symbols[n - 1 :])
            hashes = (hashes[:starts] + symbols[n - 1 :]) * MULTIPLIER
            if n in self.sizes:
                key = documents[:starts] | hashes >> (32 - BITS)
                keys.append(key[documents[:starts] == documents[n - 1 :]])
        distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
        distinct = distinct.astype(np.int64)  # indexing is quickest with these
        return distinct >> BITS, distinct & (2**BITS - 1), counts.astype(np.float32)


def choose_blocks(kinds: str, lang: str, short: bool) -> list[Block]:
    """A Latin letter says less than a Chinese character, so English needs longer n-grams."""
    sizes, gap = ((3, 4, 5) if short else (4,), " ") if lang == "en" else ((1, 2), "")
    blocks = [
        Block(1.0, (1,)),
        Block(0.7, (2,)),
        Block(1.0, sizes, gap),
        Block(0.55, sizes, gap, 3 if short else 100),
        Block(0.35, sizes, gap, -3 if short else -30),
    ]
    return blocks[: {"words": 1, "pairs": 2, "all": 5}[kinds]]


class NGrams:
    """`buckets[b]` are the buckets that block b keeps as columns. With no `idf`, plain counts."""

    def __init__(self, blocks: list[Block], buckets: list[np.ndarray], idf: Any) -> None:
        self.blocks, self.buckets, self.idf = blocks, buckets, idf
        self.columns = np.zeros((len(blocks), 2**BITS), np.int32)  # column 0: all other n-grams
        self.width = 1
        for columns, kept in zip(self.columns, buckets, strict=True):
            columns[kept] = self.width + np.arange(len(kept))
            self.width += len(kept)

    @classmethod
    def fit(
        cls, corpus: Corpus, blocks: list[Block], limit: int, tfidf: bool, workers: int
    ) -> Self:
        """Keep each block's `limit` commonest n-grams."""

        def commonest(worker: int, block: int) -> tuple[np.ndarray, np.ndarray]:
            frequencies = np.zeros(2**BITS, np.int32)
            for batch in corpus.batches(2**18):
                np.add.at(frequencies, blocks[block].bags(batch)[1], np.int32(1))
            seen = np.flatnonzero(frequencies).astype(np.int32)
            kept = seen[np.argsort(-frequencies[seen], kind="stable")[:limit]]
            return kept, frequencies[kept]

        buckets, frequencies = zip(*share_jobs(commonest, len(blocks), workers), strict=True)
        idf = 1 + np.log((len(corpus) + 1) / (np.concatenate([[1], *frequencies]) + 1))
        return cls(blocks, list(buckets), (idf**0.75).astype(np.float32) if tfidf else None)

    def transform(self, corpus: Corpus) -> Any:
        """A sparse (documents, width) matrix."""
        from scipy import sparse

        documents, columns, values = map(np.concatenate, zip(*self._cells(corpus), strict=True))
        order = np.argsort(documents, kind="stable")  # merges the blocks, each already in order
        offsets = np.searchsorted(documents[order], np.arange(len(corpus) + 1)).astype(np.int32)
        return sparse.csr_array((values[order], columns[order], offsets), (len(corpus), self.width))

    def _cells(self, corpus: Corpus) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        for block, table in zip(self.blocks, self.columns, strict=True):
            documents, buckets, values = block.bags(corpus)
            columns = table[buckets]
            if self.idf is not None:
                # Unknown n-grams count towards the length, as they did in the training documents.
                values = (1 + np.log(values)) * self.idf[columns]
                lengths = np.sqrt(np.bincount(documents, values**2)).astype(np.float32)
                values *= block.weight / lengths[documents]
            known = columns > 0
            yield documents[known], columns[known], values[known]

    def knows(self, corpus: Corpus) -> np.ndarray:
        """For each token, whether its word has a column."""
        return self.columns[0, hashed(corpus) * MULTIPLIER >> (32 - BITS)] > 0

    def to_part(self) -> Part:
        buckets = {f"buckets_{b}": kept for b, kept in enumerate(self.buckets)}
        return {"blocks": [asdict(block) for block in self.blocks], "idf": self.idf} | buckets

    @classmethod
    def from_part(cls, part: Part) -> Self:
        check_range("the number of blocks", len(part["blocks"]), 1, 16)
        blocks = [Block(**settings) for settings in part["blocks"]]
        buckets = [array_in(part, f"buckets_{b}", np.int32, None) for b in range(len(blocks))]
        width = 1 + sum(map(len, buckets))
        idf = None if part["idf"] is None else array_in(part, "idf", np.float32, width)
        return cls(blocks, buckets, idf)
