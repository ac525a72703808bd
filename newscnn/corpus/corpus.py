"""Documents as one flat array of word ids, and the array operations on them."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise
from typing import Any

import numpy as np

from newscnn.corpus.vocabulary import Vocabulary
from newscnn.errors import UserError

# A token's tag, its rough part of speech. Content words are nouns, verbs and adjectives.
PUNCTUATION, FUNCTION, CONTENT = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Corpus:
    """Document d is `ids[offsets[d]:offsets[d + 1]]`. Operations give a new corpus."""

    ids: np.ndarray  # (tokens,) int32
    tags: np.ndarray  # (tokens,) uint8
    offsets: np.ndarray  # (documents + 1,) int64
    vocabulary: Vocabulary
    openings: np.ndarray | None = None  # (documents,) each text's start as written, if asked for

    @staticmethod
    def of(documents: Documents) -> Corpus:
        """From lists of tokens, read once, with words numbered in order of first appearance."""
        if isinstance(documents, Corpus):
            return documents
        index: dict[str, int] = defaultdict(count().__next__)
        ids, offsets = array("i"), [0]
        for tokens in documents:
            if isinstance(tokens, str | bytes):
                raise UserError("expected a list of tokens for each document, not a plain string")
            ids.fromlist(list(map(index.__getitem__, tokens)))
            offsets.append(len(ids))
        if odd := [word for word in index if isinstance(word, tuple)]:
            raise UserError(f"expected tokens, not gensim's bags of (id, count), such as {odd[0]}")
        tags = np.full(len(ids), CONTENT, np.uint8)
        return Corpus(np.asarray(ids), tags, np.array(offsets), Vocabulary(list(index)))

    @staticmethod
    def join(parts: Iterable[Corpus]) -> Corpus:
        """The parts' documents, one after another, under one vocabulary."""
        index: dict[str, int] = defaultdict(count().__next__)

        def renumbered(part: Corpus) -> Corpus:
            new_ids = np.fromiter(map(index.__getitem__, part.vocabulary.words), np.int32)
            return replace(part, ids=new_ids[part.ids])

        return Corpus.concatenate(map(renumbered, parts), index)

    @staticmethod
    def concatenate(parts: Iterable[Corpus], words: Iterable[str]) -> Corpus:
        """The same for parts that already number the words alike. `words` is read last."""
        ids, tags = bytearray(), bytearray()  # these grow without a second copy
        offsets, openings = [np.zeros(1, np.int64)], []
        for part in parts:
            if part.openings is not None:
                openings += part.openings.tolist()
            offsets.append(part.offsets[1:] + len(tags))
            ids += part.ids.tobytes()
            tags += part.tags.tobytes()
        arrays = np.frombuffer(ids, np.int32), np.frombuffer(tags, np.uint8)
        whole = Corpus(*arrays, np.concatenate(offsets), Vocabulary(list(words)))
        return whole.with_openings(openings) if len(openings) == len(whole) else whole

    def with_openings(self, texts: Sequence[str]) -> Corpus:
        return replace(self, openings=np.array(texts, object))

    def _openings_of(self, documents: np.ndarray | slice) -> np.ndarray | None:
        return None if self.openings is None else self.openings[documents]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[str]]:
        for start, stop in pairwise(self.offsets.tolist()):
            yield self.vocabulary.array[self.ids[start:stop]].tolist()

    @property
    def lengths(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    def digest(self) -> str:
        """Equal for equal corpora, and for no others."""
        digest = hashlib.sha256("\n".join(self.vocabulary.words).encode(errors="surrogatepass"))
        for values in (self.ids, self.tags, self.offsets):
            digest.update(values.data)
        return digest.hexdigest()

    def documents(self) -> np.ndarray:
        """For each token, the number of its document."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def positions(self) -> np.ndarray:
        """For each token, its place in its document, from 0."""
        return np.arange(len(self.ids)) - np.repeat(self.offsets[:-1], self.lengths)

    def counts(self) -> np.ndarray:
        """How often each word occurs."""
        counts = np.zeros(len(self.vocabulary), np.int64)
        np.add.at(counts, self.ids, 1)  # bincount would first copy the ids to int64
        return counts

    def bags(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each document's distinct words in rising order, their counts, and offsets into both."""
        keys, counts = np.unique(self.documents() * np.int64(2**32) + self.ids, return_counts=True)
        offsets = np.searchsorted(keys, np.arange(len(self) + 1) * 2**32)
        return keys.astype(np.int32), counts.astype(np.float32), offsets

    def matrix(self) -> Any:
        """The bags as a sparse (documents, words) matrix of counts."""
        from scipy import sparse  # slow to import

        words, counts, offsets = self.bags()
        return sparse.csr_array((counts, words, offsets), (len(self), len(self.vocabulary)))

    def select(self, documents: np.ndarray | Sequence[int]) -> Corpus:
        """These documents, in this order."""
        chosen = np.asarray(documents, np.int64)
        if len(chosen) == len(self) and np.array_equal(chosen, np.arange(len(self))):
            return self
        starts, stops = self.offsets[chosen], self.offsets[chosen + 1]
        spans = [slice(0, 0), *map(slice, starts.tolist(), stops.tolist(), strict=True)]
        ids, tags = (np.concatenate([a[s] for s in spans]) for a in (self.ids, self.tags))
        offsets = np.append(0, np.cumsum(stops - starts))
        return Corpus(ids, tags, offsets, self.vocabulary, self._openings_of(chosen))

    def cuts(self, tokens: int) -> list[int]:
        """Document numbers, from 0 to the end, that cut off runs of about this many tokens."""
        inner = np.searchsorted(self.offsets, np.arange(tokens, len(self.ids), tokens))
        return [0, *sorted(set(inner[inner < len(self)].tolist())), len(self)]

    def batches(self, tokens: int = 2**20) -> Iterator[Corpus]:
        """Views of runs of documents, to keep the temporary arrays of a long job small."""
        for first, last in pairwise(self.cuts(tokens)):
            span = slice(self.offsets[first], self.offsets[last])
            offsets = self.offsets[first : last + 1] - span.start
            openings = self._openings_of(slice(first, last))
            yield Corpus(self.ids[span], self.tags[span], offsets, self.vocabulary, openings)

    def keep(self, mask: np.ndarray) -> Corpus:
        """Only the tokens where the mask is true. Every document stays, if only as an empty one."""
        if mask.all():
            return self
        kept_before = np.zeros(len(mask) + 1, np.min_scalar_type(len(mask)))
        kept_before[1:] = mask
        offsets = np.cumsum(kept_before, out=kept_before)[self.offsets].astype(np.int64)
        return Corpus(self.ids[mask], self.tags[mask], offsets, self.vocabulary, self.openings)

    def without(self, words: Collection[str]) -> Corpus:
        if not words:
            return self
        unwanted = np.fromiter(map(set(words).__contains__, self.vocabulary.words), bool)
        return self.keep((~unwanted)[self.ids])

    def document_frequencies(self) -> np.ndarray:
        """How many documents hold each word."""
        size, bags = len(self.vocabulary), (batch.bags()[0] for batch in self.batches())
        return sum((np.bincount(words, minlength=size) for words in bags), np.zeros(size))

    def without_common(self, share: float) -> Corpus:
        """Less the words that are in over this share of the documents, unless all are."""
        if share >= 1:
            return self
        rare = (self.document_frequencies() <= share * len(self))[self.ids]
        return self.keep(rare) if rare.any() else self

    def renamed(self, words: list[str]) -> Corpus:
        """Each word replaced by its entry in `words`. Words that become equal share an id."""
        merged = Corpus.of([words])
        return replace(self, ids=merged.ids[self.ids], vocabulary=merged.vocabulary)

    def compact(self) -> Corpus:
        """The same text, with only the words that it uses in the vocabulary."""
        used = np.zeros(len(self.vocabulary), bool)
        used[self.ids] = True
        ids = (np.cumsum(used, dtype=np.int32) - 1)[self.ids]
        return replace(self, ids=ids, vocabulary=self.vocabulary_of(np.flatnonzero(used)))

    def spelled(self) -> Corpus:
        """Each word replaced by its characters."""
        letters, firsts = self.vocabulary.letters
        first = firsts[self.ids]
        lengths = firsts[self.ids + 1] - first
        starts = np.append(0, np.cumsum(lengths))
        places = np.arange(starts[-1]) + np.repeat(first - starts[:-1], lengths)
        tags = np.repeat(self.tags, lengths)
        points, ids = np.unique(letters[places], return_inverse=True)
        alphabet = Vocabulary(list(map(chr, points.tolist())))
        return Corpus(ids.astype(np.int32), tags, starts[self.offsets], alphabet)

    def with_characters(self) -> Corpus:
        """Each document's words, and then their characters."""
        both = Corpus.join([self, self.spelled()])
        words, characters = map(both.select, np.arange(len(both)).reshape(2, -1))
        return words.followed_by(characters)

    def followed_by(self, other: Corpus) -> Corpus:
        """Each document with the other's of the same number after it. They share a vocabulary."""
        offsets = self.offsets + other.offsets
        ids, tags = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.uint8)
        both = Corpus(ids, tags, offsets, self.vocabulary)
        own = both.among_first(self.lengths)
        for part, places in ((self, own), (other, ~own)):
            ids[places], tags[places] = part.ids, part.tags
        return both

    def head(self, tokens: int) -> Corpus:
        """The start of each document."""
        return self.keep(self.among_first(tokens))

    def among_first(self, tokens: int | np.ndarray) -> np.ndarray:
        """For each token, whether it is among the first so many of its document."""
        runs = np.empty((len(self), 2), np.int64)  # each document's tokens within, and beyond
        runs[:, 0] = np.minimum(self.lengths, tokens)
        runs[:, 1] = self.lengths - runs[:, 0]
        return np.repeat(np.arange(runs.size) % 2 == 0, runs.ravel())

    def ids_in(self, vocabulary: Vocabulary) -> np.ndarray:
        """Each token's id in another vocabulary, or -1."""
        own = self.compact() if len(self.ids) < 8 * len(self.vocabulary) else self  # fewer look-ups
        return vocabulary.ids(own.vocabulary.words)[own.ids]

    def within(self, vocabulary: Vocabulary) -> Corpus:
        """The same text under another vocabulary, less the words that it lacks."""
        if vocabulary is self.vocabulary:
            return self
        ids = self.ids_in(vocabulary)
        return replace(self, ids=ids, vocabulary=vocabulary).keep(ids >= 0)

    def commonest(self, min_count: int = 1, limit: int | None = None) -> np.ndarray:
        """The ids of the words that occur often enough, commonest first."""
        counts = self.counts()
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
        if not len(self.ids):
            raise UserError("the text holds no words")
        if not len(order):
            raise UserError(f"no word occurs min_count={min_count} times; lower min_count")
        return order[:limit]

    def vocabulary_of(self, ids: np.ndarray) -> Vocabulary:
        return Vocabulary(list(map(self.vocabulary.words.__getitem__, ids.tolist())))

    def trimmed(self, min_count: int = 1, limit: int | None = None) -> Corpus:
        """Only the commonest words, numbered from the commonest down."""
        return self.within(self.vocabulary_of(self.commonest(min_count, limit)))


Documents = Corpus | Iterable[Iterable[str]]
