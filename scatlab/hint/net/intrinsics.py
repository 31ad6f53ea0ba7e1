"""Matrix products that skip zeros, and sums over the deck, in portable LLVM IR.

Most inputs and most rectified activations are zero, so this is several times as fast as BLAS. The sums run in a fixed
order without fused multiply-adds, so every machine gets the same bits and a seed fixes a Hint's games too.
Arguments are fields of records, whose shapes are known when compiling. A vector may be longer than its matrix needs.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils

from scatlab.engine.intrinsics import integer_intrinsic, intrinsic
from scatlab.hint.net.inputs import ONE

# Arithmetic that mixes signed and unsigned 64-bit integers gives floats, so bytes are cast before they are subtracted.
i64: Callable[[Any], int] = numba.int64
_FLOAT = ir.FloatType()
_INDEX = ir.IntType(64)
_BYTE = ir.IntType(8)
_REGISTER_BYTES = 384  # as much of a row as is held in registers at once; more would spill with AVX2


class _Operand:
    """An array argument, addressed in vectors."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self.builder = builder
        self.shape = kind.shape
        self.item = context.get_data_type(kind.dtype)
        self.data = context.make_array(kind)(context, builder, value).data

    def at(self, start: Any, width: int) -> Any:
        return self.builder.bitcast(self.builder.gep(self.data, [start]), ir.VectorType(self.item, width).as_pointer())

    def load(self, start: Any, width: int) -> Any:
        return self.builder.load(self.at(start, width), align=1)

    def row_start(self, row: Any, column: int) -> Any:
        return self.builder.add(self.builder.mul(row, _INDEX(self.shape[1])), _INDEX(column))


def _operands(context: Any, builder: Any, signature: Any, arguments: Any) -> list[_Operand]:
    pairs = zip(signature.args, arguments, strict=True)
    return [_Operand(context, builder, kind, value) for kind, value in pairs if isinstance(kind, types.Array)]


def _spread(builder: Any, value: Any, width: int) -> Any:
    first = builder.insert_element(ir.Constant(ir.VectorType(value.type, width), None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), width), None))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    vector = arguments[0].type
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"{name}.v{vector.count}{vector.element}")
    return builder.call(function, arguments)


@contextmanager
def _each_nonzero(builder: Any, entries: _Operand, matrix: _Operand) -> Iterator[tuple[Any, Any]]:
    """A loop over the non-zero entries that have a row in the matrix.

    It gives the index, and the entry in the matrix's type of number. A byte of ONE is the float 1.
    """
    item = matrix.item
    step = math.gcd(64, matrix.shape[0])
    remaining = cgutils.alloca_once(builder, _INDEX)
    with cgutils.for_range(builder, _INDEX(matrix.shape[0] // step)) as part:
        start = builder.mul(part.index, _INDEX(step))
        vector = entries.load(start, step)
        compare = builder.icmp_unsigned if entries.item == _BYTE else builder.fcmp_unordered
        flags = builder.bitcast(compare("!=", vector, ir.Constant(vector.type, None)), ir.IntType(step))
        builder.store(builder.zext(flags, _INDEX), remaining)
        test = builder.append_basic_block("test")
        body = builder.append_basic_block("body")
        end = builder.append_basic_block("end")
        builder.branch(test)
        builder.position_at_end(test)
        bits = builder.load(remaining)
        builder.cbranch(builder.icmp_unsigned("!=", bits, _INDEX(0)), body, end)
        builder.position_at_end(body)
        builder.store(builder.and_(bits, builder.sub(bits, _INDEX(1))), remaining)
        index = builder.add(start, builder.cttz(bits, cgutils.true_bit))
        entry = builder.load(builder.gep(entries.data, [index]))
        if entries.item == _BYTE and item == _FLOAT:
            entry = builder.fmul(builder.uitofp(entry, _FLOAT), _FLOAT(1 / ONE))
        elif entries.item == _BYTE:
            entry = builder.zext(entry, item)
        yield index, entry
        builder.branch(test)
        builder.position_at_end(end)


def _strips(matrix: _Operand, start: int = 0, stop: int | None = None) -> Iterator[list[tuple[int, int]]]:
    """Cuts the columns into strips that fit in registers. A strip lists the first column and the width of its vectors.

    Their width is a power of two, since LLVM takes any other vector apart and adds its numbers one by one.
    """
    stop = stop or matrix.shape[1]
    columns = stop - start
    width = math.gcd(columns, 32)
    vectors = [(column, width) for column in range(start, stop, width)]
    strips = math.ceil(columns * (4 if matrix.item == _FLOAT else 2) / _REGISTER_BYTES)
    length = math.ceil(len(vectors) / strips)
    for first in range(0, len(vectors), length):
        yield vectors[first : first + length]


def _add_product(builder: Any, total: Any, entry: Any, row: Any) -> Any:
    entry = _spread(builder, entry, row.type.count)
    if row.type.element == _FLOAT:
        return builder.fadd(total, builder.fmul(entry, row))
    return _call(builder, "llvm.sadd.sat", total.type, total, builder.mul(entry, row))


def affine_in(start: int = 0, stop: int | None = None) -> Callable[..., None]:
    """`result[:] = entries @ matrix + bias`, in these columns.

    In 16-bit integers, a product wraps round and each addition saturates.
    """

    @intrinsic
    def product(typing: Any, result: Any, entries: Any, matrix: Any, bias: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            result, entries, matrix, bias = _operands(context, builder, signature, arguments)
            for strip in _strips(matrix, start, stop):
                totals = [
                    cgutils.alloca_once_value(builder, bias.load(_INDEX(column), width)) for column, width in strip
                ]
                with _each_nonzero(builder, entries, matrix) as (index, entry):
                    for total, (column, width) in zip(totals, strip, strict=True):
                        row = matrix.load(matrix.row_start(index, column), width)
                        builder.store(_add_product(builder, builder.load(total), entry, row), total)
                for total, (column, width) in zip(totals, strip, strict=True):
                    builder.store(builder.load(total), result.at(_INDEX(column), width), align=1)
            return context.get_dummy_value()

        return types.none(result, entries, matrix, bias), build

    return product


affine = affine_in()


@intrinsic
def add_outer(typing: Any, matrix: Any, entries: Any, row: Any) -> Any:
    """`matrix += outer(entries, row)`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        matrix, entries, row = _operands(context, builder, signature, arguments)
        for strip in _strips(matrix):
            vectors = [row.load(_INDEX(column), width) for column, width in strip]
            with _each_nonzero(builder, entries, matrix) as (index, entry):
                for added, (column, width) in zip(vectors, strip, strict=True):
                    start = matrix.row_start(index, column)
                    total = _add_product(builder, matrix.load(start, width), entry, added)
                    builder.store(total, matrix.at(start, width), align=1)
        return context.get_dummy_value()

    return types.none(matrix, entries, row), build


@integer_intrinsic
def count_at_least(typing: Any, array: Any, start: Any, least: Any) -> Any:
    """How many of the 64 bytes from `start` reach `least`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _operands(context, builder, signature, arguments)[0].load(arguments[1], 64)
        flags = builder.icmp_unsigned(">=", vector, _spread(builder, arguments[2], 64))
        return builder.ctpop(builder.bitcast(flags, _INDEX))

    return types.int64(array, types.int64, types.uint8), build


def _summer(count: int) -> Callable[..., int]:
    @integer_intrinsic
    def sum_bytes(typing: Any, array: Any, start: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector = _operands(context, builder, signature, arguments)[0].load(arguments[1], count)
            wide = builder.zext(vector, ir.VectorType(ir.IntType(32), count))
            return builder.zext(_call(builder, "llvm.vector.reduce.add", ir.IntType(32), wide), _INDEX)

        return types.int64(array, types.int64), build

    return sum_bytes


sum_16 = _summer(16)
sum_64 = _summer(64)
