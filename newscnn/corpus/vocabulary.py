"""A list of distinct words, and the tables that are made from it when first needed."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat

import numpy as np


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A word's id is its place in the list."""

    words: list[str]

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, count()))

    def ids(self, words: Iterable[str]) -> np.ndarray:
        """Each word's id, or -1 for a word that is not here."""
        return np.fromiter(map(self.index.get, words, repeat(-1)), np.int32)

    @cached_property
    def array(self) -> np.ndarray:
        """The words, to be indexed by an array of ids."""
        return np.array(self.words, object)

    @cached_property
    def hashes(self) -> np.ndarray:
        """For each word, a number that depends only on its spelling."""
        spellings = (word.encode(errors="surrogatepass") for word in self.words)
        return np.fromiter(map(zlib.crc32, spellings), np.uint32)

    @cached_property
    def spelling(self) -> tuple["Vocabulary", np.ndarray, np.ndarray]:
        """The alphabet; the words' letters in it, each word with a space; where each one starts."""
        text = " ".join([*self.words, ""]).encode("utf-32-le", "surrogatepass")
        points = np.frombuffer(text, np.uint32)
        used = np.bincount(points) > 0
        alphabet = Vocabulary(list(map(chr, np.flatnonzero(used).tolist())))
        lengths = np.fromiter(map(len, self.words), np.int64) + 1
        letters = (np.cumsum(used, dtype=np.int32) - 1)[points]
        return alphabet, letters, np.append(0, np.cumsum(lengths))
