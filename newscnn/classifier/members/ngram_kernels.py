"""The loops behind `ngrams.py`: spell the words, count their n-grams, weigh them, and score them.

In a sparse matrix, row d's cells lie from `offsets[d]` to `offsets[d + 1]`.
An n-gram is never spelled out. It is a hash of its symbols, cut down to one of 2^22 buckets.
"""

import zlib
from typing import Any, NamedTuple

import numpy as np

from newscnn.kernels.compiling import hot_kernel, inline, kernel
from newscnn.kernels.rows import Rows, add_to, load, zero

BITS = 22
MULTIPLIER = np.uint32(2654435761)  # 2^32 over the golden ratio, which scatters bits well
CRC = np.array([zlib.crc32(bytes([n ^ 255])) ^ 0xFF000000 for n in range(256)], np.uint32)
LOG_COUNTS = (1 + np.log(np.arange(1, 64))).astype(np.float32)


class Spelling(NamedTuple):
    """Word w is `symbols[starts[w]:starts[w + 1]]`: its own hash, or its characters' hashes."""

    symbols: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray  # for each symbol: bit n is set if an n-gram starts there


@kernel
def spell(
    letters: np.ndarray, firsts: np.ndarray, whole: bool, gaps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A `Spelling`'s symbols and starts, from `Vocabulary.letters`. A hash is a CRC-32 of UTF-8."""
    symbols, starts = np.empty(len(letters) + len(firsts), np.uint32), np.zeros_like(firsts)
    for word in range(len(firsts) - 1):
        state, end = 0, starts[word]
        for place in range(firsts[word], firsts[word + 1]):
            state = _crc(state if whole else 0, int(letters[place]))
            symbols[end] = state
            end += 0 if whole else 1
        if whole or gaps[word]:
            symbols[end] = state if whole else _crc(0, ord(" "))
            end += 1
        starts[word + 1] = end
    return symbols[: starts[-1]], starts


@inline
def _crc(before: int, letter: int) -> int:
    """`zlib.crc32(chr(letter).encode(), before)`"""
    more = int(letter >= 0x80) + int(letter >= 0x800) + int(letter >= 0x10000)  # further bytes
    state, byte = before ^ 0xFFFFFFFF, (0, 0xC0, 0xE0, 0xF0)[more] | letter >> 6 * more
    for left in range(more, -1, -1):
        state = int(CRC[(state ^ byte) & 0xFF]) ^ state >> 8
        byte = 0x80 | letter >> 6 * max(left - 1, 0) & 0x3F
    return state ^ 0xFFFFFFFF


@kernel
def count(
    ids: np.ndarray, firsts: np.ndarray, lasts: np.ndarray, spelling: Spelling
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The offsets, buckets and counts of the n-grams in each `ids[first:last]`."""
    most, total = _room(ids, firsts, lasts, spelling)
    symbols, states = np.empty(most, np.uint32), np.empty(most, np.uint32)
    sizes, table = np.empty(most, np.uint8), np.full(8 * most + 1, -1, np.int32)
    buckets, counts = np.empty(total + 1, np.uint32), np.empty(total + 1, np.float32)
    offsets = np.zeros(len(firsts) + 1, np.int64)
    for d in range(len(firsts)):
        length, wanted = 0, 0
        for token in range(firsts[d], lasts[d]):
            for place in range(spelling.starts[ids[token]], spelling.starts[ids[token] + 1]):
                symbols[length], sizes[length] = spelling.symbols[place], spelling.sizes[place]
                wanted |= sizes[length]
                length += 1

        states[:length], end, n = 0, offsets[d], 1
        while wanted >> n and n <= length:
            for first in range(length - n + 1):  # lengthen every n-gram by one symbol
                states[first] = (states[first] + symbols[first + n - 1]) * MULTIPLIER
            if wanted >> n & 1:
                for first in range(length - n + 1):
                    buckets[end] = states[first] >> (32 - BITS)
                    end += sizes[first] >> n & 1  # or the next one takes its place
            n += 1
        offsets[d + 1] = _tally(buckets, counts, offsets[d], end, table)
    return offsets, buckets[: offsets[-1]], counts[: offsets[-1]]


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
def _tally(buckets: np.ndarray, counts: np.ndarray, start: int, end: int, table: np.ndarray) -> int:
    """In place: the distinct buckets from `start` to `end`, with their counts. Gives their end.

    `table` is a hash table of cells. A slot with a cell before `start` is free again.
    """
    mask, used = 0, start
    while mask < 4 * (end - start):  # a small part of the table stays in the cache
        mask = 2 * mask + 1
    for cell in range(start, end):
        bucket = buckets[cell]
        slot = np.uint32(bucket & mask)
        while table[slot] >= start and buckets[np.uint32(table[slot])] != bucket:
            slot = np.uint32((slot + 1) & mask)
        if table[slot] >= start:
            counts[np.uint32(table[slot])] += 1
        else:
            table[slot], buckets[used], counts[used] = used, bucket, 1
            used += 1
    return used


@hot_kernel
def to_columns(buckets: np.ndarray, index: np.ndarray) -> None:
    """In place: each bucket's column, or 0 if it has none.

    A row of `index` serves 32 buckets: a bit for each that has a column, and the first's column.
    """
    for cell, bucket in enumerate(buckets):
        bits, first = index[bucket >> 5, 0], index[bucket >> 5, 1]
        bit = np.uint32(1 << (bucket & 31))
        buckets[cell] = (first + _ones(bits & (bit - 1))) * (bits & bit > 0)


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
