"""Finding exact and near duplicates without comparing all pairs.

Two texts are near duplicates if

    sift4(a, b) <= threshold * max(len(a), len(b))

as in Jang, Kim and Kim (2019). MinHash (Broder, 1997) proposes a
few candidates for each text, and may miss a pair that lies close to the threshold.

Sift4 (Siderite, 2014) is its simplest form, with no transpositions, run on character trigrams.
Single letters match by chance, which throws its cursors off after any longer insertion.
"""

from collections.abc import Sequence

import numpy as np

from newscnn.errors import check_range
from newscnn.kernels.compiling import kernel
from newscnn.kernels.random import GOLDEN_RATIO

THRESHOLD = 0.2
MAX_OFFSET = 1000  # how far Sift4 looks ahead for a match: the longest insertion it bridges
BANDS, ROWS = 32, 4  # texts with Jaccard similarity J share a band with p = 1 - (1 - J^4)^32
HASHES = BANDS * ROWS
MIN_AGREEMENT = 0.25  # the share of equal MinHash values below which Sift4 is not worth running
MAX_CANDIDATES = 30  # for each band, so that much boilerplate cannot bring back all pairs


def find_duplicates(texts: Sequence[str], threshold: float = THRESHOLD) -> np.ndarray:
    """For each text, the index of the earlier kept text that it repeats, or -1 if it is kept.

    A threshold of 0 finds exact copies only. Above 0, case and spacing are ignored.
    """
    check_range("threshold", threshold, 0.0, 0.5)
    repeats = np.full(len(texts), -1)
    firsts: dict[str, int] = {}
    index = Index(len(texts), threshold)
    for number, text in enumerate(texts):
        first = firsts.setdefault(text.strip(), number)
        if first != number:
            repeats[number] = first if repeats[first] < 0 else repeats[first]
        elif threshold > 0:
            repeats[number] = index.find_or_add(number, trigrams(text))
    return repeats


class Index:
    """The texts kept so far, in one hash table for each band of their MinHash signatures."""

    def __init__(self, size: int, threshold: float) -> None:
        self.threshold = threshold
        self.kept: dict[int, np.ndarray] = {}
        self.multipliers = np.random.default_rng(0).integers(2**32, size=HASHES, dtype="u4") | 1
        self.signatures = np.zeros((size, HASHES), np.uint32)
        self.latest = np.full((BANDS, 2 * size + 1), -1, np.int32)  # each bucket's newest text
        self.earlier = np.full((BANDS, size), -1, np.int32)  # the next one in a text's bucket

    def find_or_add(self, number: int, grams: np.ndarray) -> int:
        """The earliest kept text that is near this one. If there is none, keep it and give -1."""
        self.signatures[number] = minhash(grams, self.multipliers)
        tables = self.signatures, self.latest, self.earlier
        for other in candidates(number, *tables):
            limit = int(self.threshold * max(len(grams), len(self.kept[other])))
            if sift4(grams, self.kept[other], min(limit + 1, MAX_OFFSET), limit) <= limit:
                return int(other)
        self.kept[number] = grams
        insert(number, *tables)
        return -1


def trigrams(text: str) -> np.ndarray:
    """A 32-bit hash for each run of three characters. Padding gives every text at least one."""
    padded = f" {' '.join(text.casefold().split())}  "
    return hash_trigrams(np.frombuffer(padded.encode("utf-32-le", "surrogatepass"), np.uint32))


@kernel
def mix(state: int, value: int) -> np.uint32:
    """Fold a value into a hash."""
    product = (np.uint64(state) << np.uint64(32) | np.uint64(value)) * GOLDEN_RATIO
    return np.uint32((product ^ product >> np.uint64(32)) * GOLDEN_RATIO >> np.uint64(32))


@kernel
def hash_trigrams(characters: np.ndarray) -> np.ndarray:
    grams = np.empty(len(characters) - 2, np.uint32)
    for i in range(len(grams)):
        grams[i] = mix(mix(characters[i], characters[i + 1]), characters[i + 2])
    return grams


@kernel
def sift4(a: np.ndarray, b: np.ndarray, max_offset: int, limit: int) -> int:
    """The longer length less the matches that two cursors find. Gives up once past `limit`."""
    i = j = matches = 0
    while i < len(a) and j < len(b) and max(i, j) - matches <= limit:
        if a[i] == b[j]:
            matches += 1
        else:
            i = j = max(i, j)
            for offset in range(max_offset):
                if i + offset < len(a) and j < len(b) and a[i + offset] == b[j]:
                    i += offset
                    matches += 1
                    break
                if j + offset < len(b) and i < len(a) and a[i] == b[j + offset]:
                    j += offset
                    matches += 1
                    break
        i += 1
        j += 1
    return max(len(a), len(b)) - matches


@kernel
def minhash(grams: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
    """The least hash of any five characters, under each of many hash functions.

    Five, because long English texts share most of their trigrams.
    """
    signature = np.full(len(multipliers), 2**32 - 1, np.uint32)
    for i in range(len(grams)):
        shingle = mix(grams[i], grams[min(i + 2, len(grams) - 1)])
        for k in range(len(multipliers)):
            signature[k] = min(signature[k], np.uint32(shingle * multipliers[k]))
    return signature


@kernel
def bucket(signature: np.ndarray, band: int, buckets: int) -> int:
    key = np.uint32(0)
    for value in signature[band * ROWS : (band + 1) * ROWS]:
        key = mix(key, value)
    return int(key % buckets)


@kernel
def candidates(
    number: int, signatures: np.ndarray, latest: np.ndarray, earlier: np.ndarray
) -> np.ndarray:
    """The kept texts, in order, that share a bucket and enough of a signature with this one."""
    found = []
    for band in range(BANDS):
        other = latest[band, bucket(signatures[number], band, latest.shape[1])]
        for _ in range(MAX_CANDIDATES):
            if other < 0:
                break
            if np.sum(signatures[other] == signatures[number]) >= MIN_AGREEMENT * HASHES:
                found.append(other)
            other = earlier[band, other]
    return np.unique(np.array(found))


@kernel
def insert(number: int, signatures: np.ndarray, latest: np.ndarray, earlier: np.ndarray) -> None:
    for band in range(BANDS):
        place = bucket(signatures[number], band, latest.shape[1])
        earlier[band, number] = latest[band, place]
        latest[band, place] = number
