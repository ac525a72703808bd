"""From a segmenter's keys to word ids, with no Python object for each token.

A batch arrives as bytes, one key a line. A kernel numbers its distinct lines with a hash table,
and Python looks at those alone. It describes a key only the first time that any batch holds it.
"""

from collections.abc import Callable

import numpy as np

from newscnn.corpus.corpus import Corpus
from newscnn.corpus.vocabulary import Vocabulary
from newscnn.kernels import hot_kernel, inline

NEWLINE = ord("\n")
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, which scatters bits well


class Lexicon(dict[str, int]):
    """Maps a key to 4 * word id + word class, or to -1 if it is blank."""

    def __init__(self, describe: Callable[[str], tuple[str, int]]) -> None:
        self.describe = describe
        self.words: list[str] = []  # in order of first appearance
        self.ids: dict[str, int] = {}

    def __missing__(self, key: str) -> int:
        word, word_class = self.describe(key) if key.strip() else ("", 0)
        if (word := word.strip()) and word not in self.ids:
            self.ids[word] = len(self.words)
            self.words.append(word)
        self[key] = code = 4 * self.ids[word] + word_class if word else -1
        return code

    def encode(self, documents: list[bytes]) -> Corpus:
        """Every line ends in a newline. The result's vocabulary grows with later batches."""
        offsets = np.cumsum([0, *(document.count(b"\n") for document in documents)])
        numbers, keys = number_lines(b"".join(documents), int(offsets[-1]))
        codes = np.fromiter(map(self.__getitem__, keys), np.int32)[numbers]
        classes = (codes & 3).astype(np.uint8)
        return Corpus(codes >> 2, classes, offsets, Vocabulary(self.words)).keep(codes >= 0)


def number_lines(data: bytes, lines: int) -> tuple[np.ndarray, list[str]]:
    """Each line's number, and the distinct lines in order of first appearance."""
    table = np.full(1 << (2 * lines).bit_length(), -1, np.int32)
    numbers, starts = np.empty(lines, np.int32), np.zeros(lines + 1, np.int64)
    distinct, seed = np.empty(len(data), np.uint8), hash("a text cannot aim at one slot")
    size = _number(np.frombuffer(data, np.uint8), seed, table, numbers, distinct, starts)
    return numbers, distinct[:size].tobytes().decode(errors="surrogatepass").split("\n")[:-1]


@hot_kernel
def _number(
    data: np.ndarray,
    seed: int,
    table: np.ndarray,
    numbers: np.ndarray,
    distinct: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Distinct line n is copied to `distinct` at `starts[n]`. Gives the bytes used there."""
    start = count = 0
    for line in range(len(numbers)):
        end, state = start, np.uint64(seed)
        while data[end] != NEWLINE:
            state = (state ^ state >> np.uint64(32) ^ np.uint64(data[end])) * MULTIPLIER
            end += 1
        key, start = data[start : end + 1], end + 1

        slot = np.int64(state >> np.uint64(32)) & (len(table) - 1)
        while table[slot] >= 0 and not _begins(distinct[starts[table[slot]] :], key):
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] < 0:
            for i, byte in enumerate(key):
                distinct[starts[count] + i] = byte
            table[slot], starts[count + 1] = count, starts[count] + len(key)
            count += 1
        numbers[line] = table[slot]
    return starts[count]


@inline
def _begins(data: np.ndarray, line: np.ndarray) -> bool:
    same = 0
    while same < len(line) and data[same] == line[same]:
        same += 1
    return same == len(line)
