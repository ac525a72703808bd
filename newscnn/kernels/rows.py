"""A matrix row as one value inside a kernel: `load`, `store`, `+ - * /`, `dot`, `draw`.

With these, a kernel says `error += step * load(outputs, node)`, as the paper does. Each function
here is plain NumPy, and that is what runs in a kernel that is not compiled. In a compiled one,
`registers.py` stands in for it, and the whole row stays in the processor's vector registers.
"""

from typing import Any, NamedTuple

import numpy as np

from newscnn.kernels import registers
from newscnn.kernels.compiling import inline
from newscnn.kernels.registers import compiled_as

MAX_WIDTH = 1024


class Rows(NamedTuple):
    """A matrix of float32 or of whole numbers, padded with zeros to whole blocks of eight."""

    array: np.ndarray
    blocks: tuple[bool, ...]  # only its length matters: that carries the width into the type

    @staticmethod
    def zeros(count: int, width: int, dtype: type = np.float32) -> Rows:
        blocks = -(-width // 8) if width <= 40 else -(-width // 16) * 2  # pairs are quicker
        size = count * blocks * 8
        memory: np.ndarray = np.zeros(size + 64, dtype)
        start = -memory.ctypes.data % 64 // memory.itemsize  # begin on a cache line
        return Rows(memory[start : start + size].reshape(count, blocks * 8), (True,) * blocks)

    @staticmethod
    def of(matrix: np.ndarray, dtype: type = np.float32) -> Rows:
        rows = Rows.zeros(len(matrix), matrix.shape[1], dtype)
        rows.array[:, : matrix.shape[1]] = matrix
        return rows


@compiled_as(registers.load, gives="row")
def load(rows: Rows, index: Any) -> Any:
    """A copy of one row, as floats. Compiled, the index is not checked."""
    return rows.array[index].astype(np.float32)


@compiled_as(registers.store, gives="nothing")
def store(rows: Rows, index: Any, vector: Any) -> None:
    rows.array[index] = vector


@inline
def add_to(rows: Rows, index: Any, vector: Any) -> None:
    store(rows, index, load(rows, index) + vector)


@compiled_as(registers.prefetch, gives="nothing")
def prefetch(rows: Rows, index: Any) -> None:
    """Start fetching a row from main memory, and go on without waiting. It changes no result."""


@compiled_as(registers.zero, gives="row")
def zero(rows: Rows) -> Any:
    """A vector of zeros, as wide as these rows."""
    return np.zeros(rows.array.shape[1], np.float32)


@compiled_as(registers.dot, gives="number")
def dot(left: Any, right: Any) -> Any:
    return np.float32(left @ right)


@compiled_as(registers.sqrt, gives="row")
def sqrt(vector: Any) -> Any:
    return np.sqrt(vector)


@compiled_as(registers.positive, gives="row")
def positive(vector: Any) -> Any:
    return np.maximum(vector, 0)


@compiled_as(registers.replaced, gives="row")
def replaced(vector: Any, index: Any, value: Any) -> Any:
    """The vector with one element changed."""
    return np.where(np.arange(len(vector)) == index, np.float32(value), vector)


@compiled_as(registers.draw, gives="index")
def draw(weights: Any, fraction: Any) -> Any:
    """Given a uniform `fraction` in [0, 1), index i with probability weights[i] / sum(weights).

    About once in ten million draws, rounding gives an index whose weight is zero, or one past the
    end.
    """
    # Any order would do. This is the one that the compiled version takes.
    order = np.arange(len(weights)).reshape(-1, registers.lanes_for(len(weights))).T.ravel()
    sums = np.cumsum(weights[order])
    return int(order[min(np.searchsorted(sums, fraction * sums[-1], "right"), len(order) - 1)])
