"""A speed trick: number the lines of a stream of bytes, with no Python object for each line.

This is `index.setdefault(line, len(index))`, on a hash table with linear probing.
"""

import numpy as np

from newscnn.kernels.compiling import hot_kernel, inline
from newscnn.kernels.random import GOLDEN_RATIO

NEWLINE = ord("\n")
SEED = abs(hash("differs in each process, so that no text can be made to crowd one slot"))


class DistinctLines:
    """Line n is `text[starts[n]:starts[n + 1]]`. `table` holds each n, at a slot by its hash."""

    def __init__(self) -> None:
        self.count = 0
        self._allocate(0, 0)

    def number(self, data: bytes, lines: int) -> tuple[np.ndarray, list[str]]:
        """Each line's number, and the lines that are new."""
        used, numbers = int(self.starts[self.count]), np.empty(lines, np.int32)
        if self.count + lines >= len(self.starts) or used + len(data) > len(self.text):
            known = self.text[:used].tobytes()
            self._allocate(2 * self.count + lines, 2 * (used + len(data)))
            self._number(known, np.empty(self.count, np.int32), 0)  # they get their old numbers
        self._number(data, numbers, self.count)
        new = self.text[used : self.starts[self.count]].tobytes()
        return numbers, new.decode(errors="surrogatepass").split("\n")[:-1]

    def _allocate(self, lines: int, size: int) -> None:
        self.table = np.full(1 << (3 * lines // 2).bit_length(), -1, np.int32)
        self.starts = np.zeros(2 * len(self.table) // 3 + 1, np.int64)  # the rest stays empty
        self.text = np.empty(size, np.uint8)

    def _number(self, data: bytes, numbers: np.ndarray, count: int) -> None:
        tables = self.table, self.text, self.starts
        self.count = _number(np.frombuffer(data, np.uint8), numbers, count, SEED, *tables)


@hot_kernel
def _number(
    data: np.ndarray,
    numbers: np.ndarray,
    count: int,
    seed: int,
    table: np.ndarray,
    text: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Fill `numbers`, adding new lines after the `count` known ones. Gives the new count."""
    start = 0
    for n in range(len(numbers)):
        end, state = start, np.uint64(seed)
        while data[end] != NEWLINE:
            state = (state ^ state >> np.uint64(32) ^ np.uint64(data[end])) * GOLDEN_RATIO
            end += 1
        line, start = data[start : end + 1], end + 1

        slot = np.int64(state >> np.uint64(32)) & (len(table) - 1)
        while table[slot] >= 0 and not _begins(text[starts[table[slot]] :], line):
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] < 0:
            for i, byte in enumerate(line):
                text[starts[count] + i] = byte
            table[slot], starts[count + 1] = count, starts[count] + len(line)
            count += 1
        numbers[n] = table[slot]
    return count


@inline
def _begins(text: np.ndarray, line: np.ndarray) -> bool:
    same = 0
    while same < len(line) and text[same] == line[same]:
        same += 1
    return same == len(line)
