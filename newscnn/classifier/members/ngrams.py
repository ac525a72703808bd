"""The linear models' features: TF-IDF over hashed n-grams of words and of characters.

There are up to five blocks of features. Each is scaled to a length of its own, so that the many
character n-grams do not drown the few words:

    words, pairs   the words, and each two that follow one another
    characters     n-grams of characters
    opening        the same in the headline and lead, which say what a story is about
    ending         the same in the last words, where a story names its source

Each block's columns follow the last's, in the order of their buckets. Column 0 stands for every
n-gram that has no column of its own.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from newscnn.classifier.members.ngram_kernels import (
    BITS,
    Spelling,
    count,
    spell,
    to_columns,
    to_tfidf,
)
from newscnn.corpus.corpus import Corpus
from newscnn.corpus.tokenizer.languages import script_of, scripts_in
from newscnn.corpus.tokenizer.segmenters import UNSPACED
from newscnn.corpus.vocabulary import Vocabulary
from newscnn.errors import check_choice, check_range
from newscnn.kernels.threads import share_jobs
from newscnn.storage.archive import Part, array_in

SHORT = 64  # tokens in the median document, below which a corpus is headlines, tweets or the like
BATCH = 2**17  # tokens
WRITINGS = CJK, NO_SPACES, SPACES = range(3)


class Cells(NamedTuple):
    """One block of a sparse matrix with a row for each document."""

    offsets: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def is_short(corpus: Corpus) -> bool:
    return bool(np.median(corpus.lengths) < SHORT)


@dataclass(frozen=True)
class Block:
    weight: float
    sizes: tuple[int, ...]  # the n of its n-grams
    gap: str | None = None  # None for words; for characters, what stands between two words
    span: int = 0  # only the first so many tokens, or the last if negative; 0 for all
    by_writing: tuple[tuple[int, ...], ...] = ()  # in mixed text, the sizes for each of WRITINGS

    def __post_init__(self) -> None:
        check_range("weight", self.weight, 0.0, 10.0)
        check_choice("gap", self.gap, (None, "", " "))
        object.__setattr__(self, "sizes", tuple(self.sizes))
        object.__setattr__(self, "by_writing", tuple(map(tuple, self.by_writing)))
        for size in (len(self.sizes), *self.sizes, *chain(*self.by_writing)):
            check_range("an n-gram's size", size, 1, 7)

    def bags(self, corpus: Corpus) -> Cells:
        """The bucket and the count of each distinct n-gram of each document."""
        firsts, lasts = corpus.offsets[:-1], corpus.offsets[1:]
        if self.span > 0:
            lasts = np.minimum(lasts, firsts + self.span)
        elif self.span < 0:
            firsts = np.maximum(firsts, lasts + self.span)
        spelling = corpus.vocabulary.derived(_spelling, self.sizes, self.gap, self.by_writing)
        return Cells(*count(corpus.ids, firsts, lasts, spelling))


def writing_of(script: str) -> int:
    return (
        CJK if script in ("Han", "Kana", "Hangul") else NO_SPACES if script in UNSPACED else SPACES
    )


def _spelling(
    vocabulary: Vocabulary, sizes: tuple[int, ...], gap: str | None, by_writing: tuple
) -> Spelling:
    masks = np.full(len(vocabulary), sum(1 << n for n in sizes), np.uint8)
    gaps = np.full(len(vocabulary), bool(gap))
    for number, word in enumerate(vocabulary.words) if by_writing else ():
        if script := script_of(word[:1] or " "):
            masks[number] = sum(1 << n for n in by_writing[writing_of(script)])
            gaps[number] = writing_of(script) == SPACES
    symbols, starts = spell(*vocabulary.letters, gap is None, gaps)
    return Spelling(symbols, starts, np.repeat(masks, np.diff(starts)))


def choose_blocks(kinds: str, text: Corpus, lang: str) -> list[Block]:
    """A letter says less than a Chinese character, so alphabets need longer n-grams."""
    short = is_short(text)
    table = (1, 2), (2, 3, 4), (3, 4, 5) if short else (4,)
    main, *others = [*dict.fromkeys(map(writing_of, scripts_in(text)))] or [SPACES]
    sizes, gap, mixed = table[main], " " * (main == SPACES), table if others else ()
    # Where words inflect or are not found, the letters lead.
    rest = 0.5 if lang == "other" and kinds == "all" else 1.0
    blocks = [
        Block(1.0 * rest, (1,)),
        Block(0.7 * rest, (2,)),
        Block(1.0, sizes, gap, 0, mixed),
        Block(0.55 * rest, sizes, gap, 3 if short else 100, mixed),
        Block(0.35 * rest, sizes, gap, -3 if short else -30, mixed),
    ]
    return blocks[: {"words": 1, "pairs": 2, "all": 5}[kinds]]


@dataclass(eq=False)
class NGrams:
    blocks: list[Block]
    kept: np.ndarray  # (blocks, 2^22 / 32) uint32: a bit for each bucket that has a column
    frequencies: np.ndarray  # for each column, the documents that hold its n-gram
    documents: int
    tfidf: bool  # or else plain counts

    def __post_init__(self) -> None:
        ones = np.bitwise_count(self.kept)
        firsts = 1 + np.cumsum(ones, dtype=np.uint32).reshape(ones.shape) - ones
        self.index, self.width = np.stack([self.kept, firsts], axis=2), 1 + int(ones.sum())
        if self.frequencies.shape != (self.width,) or self.frequencies.min() < 0:
            raise ValueError("the n-grams and their frequencies disagree")
        ratios = np.float32(self.documents + 1) / (self.frequencies.astype(np.float32) + 1)
        self.idf = (1 + np.log(ratios)) ** np.float32(0.75)

    @classmethod
    def empty(cls, blocks: list[Block], tfidf: bool) -> Self:
        kept = np.zeros((len(blocks), 2**BITS // 32), np.uint32)
        return cls(blocks, kept, np.ones(1, np.int32), 0, tfidf)

    def extended(self, corpus: Corpus, limit: int, workers: int) -> NGrams:
        """With these documents counted too. A block takes the commonest, until it has `limit`."""

        def extend(worker: int, block: int) -> tuple[np.ndarray, np.ndarray]:
            frequencies, kept = np.zeros(2**BITS, np.int32), self.has_column(block)
            for batch in corpus.batches(BATCH):
                np.add.at(frequencies, self.blocks[block].bags(batch).columns, np.int32(1))
            old, new = np.flatnonzero(kept), np.flatnonzero((frequencies > 0) & ~kept)
            frequencies[old] += self.frequencies[self.index[block, 0, 1] :][: len(old)]
            room = max(0, limit - len(old))
            kept[new[np.argsort(-frequencies[new], kind="stable")[:room]]] = True
            return np.packbits(kept, bitorder="little").view(np.uint32), frequencies[kept]

        kept, counts = zip(*share_jobs(extend, len(self.blocks), workers), strict=True)
        frequencies, documents = np.concatenate([self.frequencies[:1], *counts]), len(corpus)
        return NGrams(
            self.blocks, np.stack(kept), frequencies, self.documents + documents, self.tfidf
        )

    def has_column(self, block: int | slice = slice(None)) -> np.ndarray:
        """For each bucket of this block, or of all."""
        return np.unpackbits(self.kept[block].view(np.uint8), bitorder="little").view(bool)

    def cells(self, corpus: Corpus) -> Iterator[Cells]:
        """Each block's features."""
        for block, index in zip(self.blocks, self.index, strict=True):
            cells = block.bags(corpus)
            to_columns(cells.columns, index)
            if self.tfidf:
                to_tfidf(*cells, self.idf, float(block.weight))
            yield cells

    def matrix(self, corpus: Corpus) -> Any:
        """All the features, as a sparse (documents, width) matrix with nothing in column 0."""
        from scipy import sparse  # slow to import

        def block(cells: Cells) -> Any:
            values, offsets = cells.values * (cells.columns > 0), cells.offsets.astype(np.int32)
            return sparse.csr_array(
                (values, cells.columns.view(np.int32), offsets), (len(corpus), self.width)
            )

        # Side by side, the blocks' rows are joined unsorted, which is quicker than adding them.
        wide = sparse.hstack([block(cells) for cells in self.cells(corpus)], "csr")
        wide.eliminate_zeros()
        arrays = wide.data, wide.indices % self.width, wide.indptr
        return sparse.csr_array(arrays, (len(corpus), self.width))

    def knows(self, corpus: Corpus) -> np.ndarray:
        """For each token, whether at least half of its word's own n-grams have a column."""
        words = corpus.vocabulary
        known, total = np.zeros((2, len(words)), int)
        each = np.arange(len(words) + 1)
        alone = Corpus(each[:-1].astype(np.int32), corpus.tags, each, words)
        for block, index in zip(self.blocks[:3:2], self.index[:3:2], strict=True):
            offsets, columns, _ = block.bags(alone)
            to_columns(columns, index)
            known += np.diff(np.searchsorted(np.flatnonzero(columns), offsets))
            total += np.diff(offsets)
        return (2 * known >= total)[corpus.ids]

    def to_part(self) -> Part:
        names = "kept", "frequencies", "documents", "tfidf"
        blocks = [asdict(block) for block in self.blocks]
        return {"blocks": blocks} | {name: getattr(self, name) for name in names}

    @classmethod
    def from_part(cls, part: Part) -> Self:
        check_range("the number of blocks", len(part["blocks"]), 1, 16)
        check_range("documents", part["documents"], 0, 2**62)
        blocks = [Block(**settings) for settings in part["blocks"]]
        kept = array_in(part, "kept", np.uint32, len(blocks), 2**BITS // 32)
        frequencies = array_in(part, "frequencies", np.int32, None)
        return cls(blocks, kept, frequencies, part["documents"], bool(part["tfidf"]))
