"""The three loops behind `ngrams.py`: count a document's n-grams, weigh them, and score them.

Each takes the rows of a sparse matrix: row d's cells lie from `offsets[d]` to `offsets[d + 1]`.
An n-gram is never spelled out. It is a hash of its symbols, cut down to one of 2^22 buckets.
"""

from typing import Any, NamedTuple

import numpy as np

from newscnn.kernels.compiling import hot_kernel, inline, kernel
from newscnn.kernels.rows import Rows, add_to, load, zero

BITS = 22
MULTIPLIER = np.uint32(2654435761)  # 2^32 over the golden ratio, which scatters bits well
LOG_COUNTS = (1 + np.log(np.arange(1, 64))).astype(np.float32)


class Spelling(NamedTuple):
    """Word w is `symbols[starts[w]:starts[w + 1]]`: its own hash, or its characters' hashes."""

    symbols: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray  # for each symbol: bit n is set if an n-gram starts there


@kernel
def count(
    ids: np.ndarray, firsts: np.ndarray, lasts: np.ndarray, spelling: Spelling
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The offsets, buckets and counts of the n-grams in each `ids[first:last]`."""
    most, total = _room(ids, firsts, lasts, spelling)
    symbols, sizes = np.empty(most, np.uint32), np.empty(most, np.uint8)
    buckets, counts = np.empty(total, np.int32), np.empty(total, np.float32)
    offsets = np.zeros(len(firsts) + 1, np.int64)
    slots = 64
    while slots < 3 * most:
        slots *= 2
    table, used = np.full(slots, -1, np.int32), 0  # the cell of each bucket seen lately
    for d in range(len(firsts)):
        length, start = 0, used
        for token in range(firsts[d], lasts[d]):
            for place in range(spelling.starts[ids[token]], spelling.starts[ids[token] + 1]):
                symbols[length], sizes[length] = spelling.symbols[place], spelling.sizes[place]
                length += 1
        for first in range(length):
            state, n = np.uint32(0), 1
            while sizes[first] >> n and first + n <= length:
                state = np.uint32((state + symbols[first + n - 1]) * MULTIPLIER)
                if sizes[first] >> n & 1:
                    used = _tally(state >> (32 - BITS), table, start, used, buckets, counts)
                n += 1
        offsets[d + 1] = used
    return offsets, buckets[:used], counts[:used]


@inline
def _room(
    ids: np.ndarray, firsts: np.ndarray, lasts: np.ndarray, spelling: Spelling
) -> tuple[int, int]:
    """Bounds on the symbols or n-grams of any one document, and on the n-grams of all."""
    kinds, most, total = 0, 0, 0
    for sizes in spelling.sizes:
        kinds |= sizes
    for d in range(len(firsts)):
        length = 0
        for token in range(firsts[d], lasts[d]):
            length += spelling.starts[ids[token] + 1] - spelling.starts[ids[token]]
        most, total = max(most, length), total + length
    return most * _ones(kinds), total * _ones(kinds)


@inline
def _tally(
    bucket: int, table: np.ndarray, start: int, used: int, buckets: np.ndarray, counts: np.ndarray
) -> int:
    """`counts[bucket] += 1` by a hash table. A cell before `start` is another document's: free."""
    slot = bucket & (len(table) - 1)
    while table[slot] >= start:
        if buckets[table[slot]] == bucket:
            counts[table[slot]] += 1
            return used
        slot = (slot + 1) & (len(table) - 1)
    table[slot], buckets[used], counts[used] = used, bucket, 1
    return used + 1


@hot_kernel
def to_columns(buckets: np.ndarray, index: np.ndarray) -> None:
    """In place: each bucket's column, or 0 if it has none.

    A row of `index` serves 32 buckets: a bit for each that has a column, and the first's column.
    """
    for cell, bucket in enumerate(buckets):
        bits, first = index[bucket >> 5, 0], index[bucket >> 5, 1]
        bit = np.uint32(1 << (bucket & 31))
        buckets[cell] = first + _ones(bits & (bit - 1)) if bits & bit else 0


@inline
def _ones(number: int) -> Any:
    """How many of 32 bits are set: summed in pairs, then in fours, then in bytes."""
    bits = np.int64(number)
    bits -= bits >> 1 & 0x55555555
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333)
    return ((bits + (bits >> 4) & 0x0F0F0F0F) * 0x01010101) >> 24 & 0xFF


@hot_kernel
def to_tfidf(
    offsets: np.ndarray, columns: np.ndarray, values: np.ndarray, idf: np.ndarray, length: float
) -> None:
    """In place: (1 + log count) * idf, with each row at this length. Column 0 counts towards it."""
    for d in range(len(offsets) - 1):
        squares = np.float32(0)
        for cell in range(offsets[d], offsets[d + 1]):
            tf = values[cell]
            tf = LOG_COUNTS[int(tf) - 1] if tf < 64 else np.float32(1) + np.log(tf)
            values[cell] = tf * idf[columns[cell]]
            squares += values[cell] * values[cell]
        scale = np.float32(length) / np.sqrt(squares)
        for cell in range(offsets[d], offsets[d + 1]):
            values[cell] *= scale


@hot_kernel
def add_scores(
    offsets: np.ndarray, columns: np.ndarray, values: np.ndarray, weights: Rows, scores: Rows
) -> None:
    """scores += x . weights"""
    for d in range(len(offsets) - 1):
        total = zero(weights)
        for cell in range(offsets[d], offsets[d + 1]):
            total += values[cell] * load(weights, columns[cell])
        add_to(scores, d, total)
