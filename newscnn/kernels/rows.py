"""A matrix row as one value inside a kernel: `load`, `store`, `+ - * /`, `dot`, `draw`.

With these, a kernel says `error += step * load(outputs, node)`, as the paper does, and the whole
row stays in the processor's vector registers. A NumPy expression would allocate an array there,
and a loop would go through memory. This file is plumbing: no algorithm needs it to be read.

A `Vector` is a fixed number of blocks of eight float32 lanes. The number is part of its type, so
Numba compiles each kernel once for each width. Indices are not checked.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from newscnn.kernels.compiling import inline

LANES = 8
MAX_WIDTH = 1024
FLOAT, INT = ir.FloatType(), ir.IntType(32)
BLOCK, INT_BLOCK = ir.VectorType(FLOAT, LANES), ir.VectorType(INT, LANES)
FAST = ("reassoc", "contract", "nsz")
intrinsic: Any = extending.intrinsic  # its own annotations count the hidden first argument


class Rows(NamedTuple):
    """A float32, int32 or int8 matrix, padded with zeros to whole blocks."""

    array: np.ndarray
    blocks: tuple[bool, ...]  # only its length matters: that carries the width into the type

    @staticmethod
    def zeros(count: int, width: int, dtype: type = np.float32) -> "Rows":
        blocks = -(-width // LANES)
        size = count * blocks * LANES
        memory: np.ndarray = np.zeros(size + 64, dtype)
        start = -memory.ctypes.data % 64 // memory.itemsize  # begin on a cache line
        return Rows(memory[start : start + size].reshape(count, blocks * LANES), (True,) * blocks)

    @staticmethod
    def of(matrix: np.ndarray, dtype: type = np.float32) -> "Rows":
        rows = Rows.zeros(len(matrix), matrix.shape[1], dtype)
        rows.array[:, : matrix.shape[1]] = matrix
        return rows


class Vector(types.Type):
    def __init__(self, blocks: int) -> None:
        self.blocks = blocks
        super().__init__(f"Vector{blocks}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.ArrayType(BLOCK, vector.blocks))


class _Code:
    """The few LLVM idioms that the operations below are written in."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.types, self.values = (
            context,
            builder,
            signature.args,
            values,
        )

    def number(self, argument: int, kind: Any) -> Any:
        return self.context.cast(self.builder, self.values[argument], self.types[argument], kind)

    def spread(self, number: Any) -> Any:
        block = self.builder.insert_element(ir.VectorType(number.type, LANES)(None), number, INT(0))
        return self.builder.shuffle_vector(block, block, INT_BLOCK(None))

    def blocks(self, argument: int, count: int = 0) -> list[Any]:
        """A vector's blocks, or `count` blocks filled with a number."""
        if isinstance(self.types[argument], Vector):
            return cgutils.unpack_tuple(self.builder, self.values[argument])
        return [self.spread(self.number(argument, types.float32))] * count

    def vector(self, blocks: list[Any]) -> Any:
        return cgutils.pack_array(self.builder, blocks)

    def addresses(self) -> list[Any]:
        """Where the blocks of a row lie, when the first two arguments are (rows, index)."""
        builder, (array_type, blocks) = self.builder, self.types[0]
        array = builder.extract_value(self.values[0], 0)
        data = self.context.make_array(array_type)(self.context, builder, array).data
        block = ir.VectorType(self.context.get_data_type(array_type.dtype), LANES)
        index = self.number(1, types.intp)
        first = builder.mul(index, index.type(len(blocks)))
        row = builder.gep(builder.bitcast(data, block.as_pointer()), [first])
        return [builder.gep(row, [INT(b)]) for b in range(len(blocks))]

    def call(self, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}")
        return self.builder.call(function, arguments, **options)

    def fold(self, add: Callable[..., Any], blocks: list[Any]) -> Any:
        """Add blocks up in two chains, which the processor can work on at once."""
        return reduce(add, [reduce(add, half) for half in (blocks[::2], blocks[1::2]) if half])


def _emit(signature: Any, write: Callable[[_Code], Any]) -> tuple[Any, Any]:
    return signature, lambda *arguments: write(_Code(*arguments))


@intrinsic
def load(typing: Any, rows: Any, index: Any) -> Any:
    """Row `index`, as floats."""

    def write(code: _Code) -> Any:
        blocks = [code.builder.load(address, align=1) for address in code.addresses()]
        return code.vector(
            [b if b.type == BLOCK else code.builder.sitofp(b, BLOCK) for b in blocks]
        )

    return _emit(Vector(len(rows[1]))(rows, index), write)


@intrinsic
def store(typing: Any, rows: Any, index: Any, vector: Any) -> Any:
    def write(code: _Code) -> None:
        for block, address in zip(code.blocks(2), code.addresses(), strict=True):
            code.builder.store(block, address, align=4)

    return _emit(types.void(rows, index, vector), write)


@intrinsic
def prefetch(typing: Any, rows: Any, index: Any) -> Any:
    """Start fetching a row from main memory, and go on without waiting for it."""

    def write(code: _Code) -> None:
        addresses = code.addresses()
        for address in addresses[:-1:2] + addresses[-1:]:  # a cache line holds two blocks
            byte = code.builder.bitcast(address, cgutils.voidptr_t)
            code.call("prefetch.p0", ir.VoidType(), byte, INT(1), INT(3), INT(1))

    return _emit(types.void(rows, index), write)


@intrinsic
def zero(typing: Any, rows: Any) -> Any:
    """A vector of zeros, as wide as these rows."""
    width = len(rows[1])
    return _emit(Vector(width)(rows), lambda code: code.vector([BLOCK(None)] * width))


@intrinsic
def dot(typing: Any, left: Any, right: Any) -> Any:
    def write(code: _Code) -> Any:
        pairs = zip(code.blocks(0), code.blocks(1), strict=True)
        products = [code.builder.fmul(a, b, flags=FAST) for a, b in pairs]
        lanes = code.fold(lambda a, b: code.builder.fadd(a, b, flags=("contract",)), products)
        return code.call("vector.reduce.fadd.v8f32", FLOAT, FLOAT(0), lanes, fastmath=FAST)

    return _emit(types.float32(left, right), write)


@intrinsic
def sqrt(typing: Any, vector: Any) -> Any:
    def write(code: _Code) -> Any:
        return code.vector([code.call("sqrt.v8f32", BLOCK, block) for block in code.blocks(0)])

    return _emit(vector(vector), write)


@intrinsic
def positive(typing: Any, vector: Any) -> Any:
    """The vector with zero in place of each negative element."""

    def write(code: _Code) -> Any:
        return code.vector(
            [code.call("maxnum.v8f32", BLOCK, b, BLOCK(None)) for b in code.blocks(0)]
        )

    return _emit(vector(vector), write)


@intrinsic
def replaced(typing: Any, vector: Any, index: Any, value: Any) -> Any:
    """The vector with one element changed."""

    def write(code: _Code) -> Any:
        wanted, (new,) = code.spread(code.number(1, types.int32)), code.blocks(2, 1)
        blocks = []
        for b, block in enumerate(code.blocks(0)):
            places = INT_BLOCK(list(range(b * LANES, (b + 1) * LANES)))
            blocks.append(
                code.builder.select(code.builder.icmp_signed("==", places, wanted), new, block)
            )
        return code.vector(blocks)

    return _emit(vector(vector, index, value), write)


@intrinsic
def draw(typing: Any, weights: Any, fraction: Any) -> Any:
    """Given a uniform `fraction` in [0, 1), index i with probability weights[i] / sum(weights).

    The usual search of running sums, without branches: first for the lane, then for the block
    within it. About once in ten million draws, rounding gives an index whose weight is zero, or
    one past the end.
    """

    def write(code: _Code) -> Any:
        builder = code.builder

        def moved(block: Any, *order: int) -> Any:  # 8 stands for a zero
            return builder.shuffle_vector(block, BLOCK(None), INT_BLOCK(list(order)))

        down = code.blocks(0)  # running sums down each lane
        for b in range(1, len(down)):
            down[b] = builder.fadd(down[b - 1], down[b])
        # Running sums of the lanes' totals: within each half first, as crossing over is slow.
        pairs = builder.fadd(down[-1], moved(down[-1], 8, 0, 1, 2, 8, 4, 5, 6))
        halves = builder.fadd(pairs, moved(pairs, 8, 8, 0, 1, 8, 8, 4, 5))
        half_totals = moved(halves, 3, 3, 3, 3, 7, 7, 7, 7)
        across = builder.fadd(halves, moved(half_totals, 8, 8, 8, 8, 0, 1, 2, 3))
        total = builder.fadd(half_totals, moved(half_totals, 4, 5, 6, 7, 0, 1, 2, 3))
        point = builder.fmul(total, code.blocks(1, 1)[0])
        passed = builder.bitcast(builder.fcmp_ordered("<=", across, point), ir.IntType(LANES))
        lane = builder.and_(code.call("ctpop.i32", INT, builder.zext(passed, INT)), INT(LANES - 1))
        rest = builder.fsub(point, builder.fsub(across, down[-1]))
        below = [builder.zext(builder.fcmp_ordered("<=", sums, rest), INT_BLOCK) for sums in down]
        block = builder.extract_element(code.fold(builder.add, below), lane)
        return builder.add(builder.mul(block, INT(LANES)), lane)

    return _emit(types.int32(weights, fraction), write)


def _define(instruction: str, *operators: Any) -> None:
    """Give vectors an arithmetic operator. A number on either side applies to every element."""

    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        result = left if isinstance(left, Vector) else right

        def write(code: _Code) -> Any:
            pairs = zip(code.blocks(0, result.blocks), code.blocks(1, result.blocks), strict=True)
            operate = getattr(code.builder, instruction)
            return code.vector([operate(a, b, flags=("contract",)) for a, b in pairs])

        return _emit(result(left, right), write)

    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba matches this to the lambda
        if isinstance(left, Vector) or isinstance(right, Vector):
            return lambda left, right: apply(left, right)

    for symbol in operators:
        overload(symbol, jit_options={"forceinline": True})(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv)


@inline
def add_to(rows: Rows, index: int, vector: Any) -> None:
    store(rows, index, load(rows, index) + vector)
