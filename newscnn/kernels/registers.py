"""The machine code behind `rows.py`. This file is plumbing: no algorithm needs it to be read.

A `Vector` is a fixed number of blocks of 8 or 16 float32 lanes. Its width is part of its type, so
Numba compiles each kernel once for each width.
"""

import operator
from collections.abc import Callable
from functools import reduce, wraps
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

FLOAT, INT = ir.FloatType(), ir.IntType(32)
FAST = ("reassoc", "contract", "nsz")


def lanes_for(width: int) -> int:
    return 8 if width % 16 else 16


class Vector(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector{width}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lanes = lanes_for(vector.width)
        blocks = ir.ArrayType(ir.VectorType(FLOAT, lanes), vector.width // lanes)
        super().__init__(manager, vector, blocks)


def _width(arguments: Any) -> int:
    """Of the first vector among a function's arguments, or else of the `Rows` that come first."""
    widths = [argument.width for argument in arguments if isinstance(argument, Vector)]
    return widths[0] if widths else 8 * len(arguments[0][1])


class Code:
    """One call's arguments, and the few LLVM idioms that the operations below are written in."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.types, self.values = signature.args, values
        self.lanes = lanes_for(width := _width(self.types))
        self.count = width // self.lanes  # of blocks
        self.floats, self.ints = ir.VectorType(FLOAT, self.lanes), ir.VectorType(INT, self.lanes)

    def number(self, argument: int, kind: Any) -> Any:
        return self.context.cast(self.builder, self.values[argument], self.types[argument], kind)

    def spread(self, number: Any) -> Any:
        empty = ir.VectorType(number.type, self.lanes)(None)
        block = self.builder.insert_element(empty, number, INT(0))
        return self.builder.shuffle_vector(block, block, self.ints(None))

    def blocks(self, argument: int) -> list[Any]:
        """A vector's blocks, or as many filled with a number."""
        if isinstance(self.types[argument], Vector):
            return cgutils.unpack_tuple(self.builder, self.values[argument])
        return [self.spread(self.number(argument, types.float32))] * self.count

    def addresses(self) -> list[Any]:
        """Where the blocks of a row lie, when the first two arguments are (rows, index)."""
        builder, array_type = self.builder, self.types[0][0]
        array = builder.extract_value(self.values[0], 0)
        data = self.context.make_array(array_type)(self.context, builder, array).data
        block = ir.VectorType(self.context.get_data_type(array_type.dtype), self.lanes)
        index = self.number(1, types.intp)
        first = builder.mul(index, index.type(self.count))
        row = builder.gep(builder.bitcast(data, block.as_pointer()), [first])
        return [builder.gep(row, [INT(b)]) for b in range(self.count)]

    def call(self, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        name = f"llvm.{name}".format(block=f"v{self.lanes}f32")
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, arguments, **options)

    def fold(self, add: Callable[..., Any], blocks: list[Any]) -> Any:
        """Add blocks up in two chains, which the processor can work on at once."""
        return reduce(add, [reduce(add, half) for half in (blocks[::2], blocks[1::2]) if half])


def compiled_as(write: Callable[[Code], Any], gives: str) -> Callable[[Any], Any]:
    """In a kernel, a call of the decorated function becomes the code that `write` makes."""
    results = {"nothing": types.void, "number": types.float32, "index": types.int32}

    def register(plain: Any) -> Any:
        @wraps(plain)
        def result_type(*arguments: Any) -> Any:
            return results.get(gives) or Vector(_width(arguments))

        type_callable(plain)(lambda context: result_type)
        lower_builtin(plain, types.VarArg(types.Any))(_lowering(write))
        return plain

    return register


def _lowering(write: Callable[[Code], Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = write(Code(context, builder, signature, values))
        if isinstance(result, list):
            return cgutils.pack_array(builder, result)
        return context.get_dummy_value() if result is None else result

    return lower


def load(code: Code) -> list[Any]:
    blocks = [code.builder.load(address, align=1) for address in code.addresses()]
    if (kind := code.types[0][0].dtype) == types.float32:
        return blocks
    convert = code.builder.sitofp if kind.signed else code.builder.uitofp
    return [convert(block, code.floats) for block in blocks]


def store(code: Code) -> None:
    for block, address in zip(code.blocks(2), code.addresses(), strict=True):
        code.builder.store(block, address, align=4)


def prefetch(code: Code) -> None:
    addresses = code.addresses()
    in_line = max(1, 512 // (code.lanes * code.types[0][0].dtype.bitwidth))  # of the cache
    for address in addresses[:-1:in_line] + addresses[-1:]:
        byte = code.builder.bitcast(address, cgutils.voidptr_t)
        code.call("prefetch.p0", ir.VoidType(), byte, INT(1), INT(3), INT(1))


def zero(code: Code) -> list[Any]:
    return [code.floats(None)] * code.count


def dot(code: Code) -> Any:
    pairs = zip(code.blocks(0), code.blocks(1), strict=True)
    products = [code.builder.fmul(a, b, flags=FAST) for a, b in pairs]
    lanes = code.fold(lambda a, b: code.builder.fadd(a, b, flags=("contract",)), products)
    return code.call("vector.reduce.fadd.{block}", FLOAT, FLOAT(0), lanes, fastmath=FAST)


def sqrt(code: Code) -> list[Any]:
    return [code.call("sqrt.{block}", code.floats, block) for block in code.blocks(0)]


def positive(code: Code) -> list[Any]:
    zeros = code.floats(None)
    return [code.call("maxnum.{block}", code.floats, block, zeros) for block in code.blocks(0)]


def replaced(code: Code) -> list[Any]:
    wanted, new, blocks = code.spread(code.number(1, types.int32)), code.blocks(2)[0], []
    for b, block in enumerate(code.blocks(0)):
        places = code.ints(list(range(b * code.lanes, (b + 1) * code.lanes)))
        blocks.append(
            code.builder.select(code.builder.icmp_signed("==", places, wanted), new, block)
        )
    return blocks


def draw(code: Code) -> Any:
    """The usual search of running sums, without branches: for the lane, then for the block."""
    builder, lanes = code.builder, code.lanes

    def moved(block: Any, order: list[int]) -> Any:  # `lanes` stands for a zero
        return builder.shuffle_vector(block, code.floats(None), code.ints(order))

    down = code.blocks(0)  # running sums down each lane
    for b in range(1, len(down)):
        down[b] = builder.fadd(down[b - 1], down[b], flags=("contract",))
    across, step = down[-1], 1  # running sums of the lanes' totals, in runs of 2, 4, 8...
    while step < lanes:
        last_of_first_half = [n // step * step - 1 if n & step else lanes for n in range(lanes)]
        across, step = builder.fadd(across, moved(across, last_of_first_half)), 2 * step
    point = builder.fmul(moved(across, [lanes - 1] * lanes), code.blocks(1)[0])
    passed = builder.bitcast(builder.fcmp_ordered("<=", across, point), ir.IntType(lanes))
    lane = builder.and_(code.call("ctpop.i32", INT, builder.zext(passed, INT)), INT(lanes - 1))
    rest = builder.fsub(point, builder.fsub(across, down[-1]))
    below = [builder.zext(builder.fcmp_ordered("<=", sums, rest), code.ints) for sums in down]
    block = builder.extract_element(code.fold(builder.add, below), lane)
    return builder.add(builder.mul(block, INT(lanes)), lane)


def _define(instruction: str, *operators: Any) -> None:
    """Give vectors an arithmetic operator. A number on either side applies to every element."""

    def write(code: Code) -> list[Any]:
        pairs = zip(code.blocks(0), code.blocks(1), strict=True)
        return [getattr(code.builder, instruction)(a, b, flags=("contract",)) for a, b in pairs]

    def result_type(left: Any, right: Any) -> Any:
        return next((side for side in (left, right) if isinstance(side, Vector)), None)

    for symbol in operators:
        type_callable(symbol)(lambda context: result_type)
        for sides in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
            lower_builtin(symbol, *sides)(_lowering(write))


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv)
