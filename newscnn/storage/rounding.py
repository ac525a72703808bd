"""Tables of vectors at a byte a number, which is all the precision that a classifier needs.

Each row is whole numbers from -127 to 127, times a power of two of its own. A table is rounded
when it is trained, so saving it changes no prediction.
"""

import numpy as np


def as_bytes(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The whole numbers, and each row's exponent."""
    largest = np.abs(table).max(axis=1, keepdims=True, initial=1e-30)
    exponents = np.ceil(np.log2(largest / np.float32(127))).astype(np.int8)
    return np.rint(np.ldexp(table, -exponents)).astype(np.int8), exponents


def from_bytes(numbers: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    return numbers * np.exp2(exponents, dtype=np.float32)


def rounded(table: np.ndarray) -> np.ndarray:
    return from_bytes(*as_bytes(table))
