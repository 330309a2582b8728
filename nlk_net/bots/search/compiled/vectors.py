"""The network's arithmetic, for compiled code.

Numba's own loops would keep each sum in memory, which is slow. A library may add in another order
on another processor, which could change a move. Here a whole row is one value, and the order is
fixed. Each array is a record's field of 32-bit floats.
"""

from collections.abc import Iterable
from typing import Any

import numba
from numba.core import cgutils
from numba.extending import intrinsic


def _numbers(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    """Return a pointer to the array's first number."""
    return context.make_array(array_type)(context, builder, array).data


def _rows(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    """Return a pointer to the array's first row. An array of one dimension is a single row."""
    row_type = cgutils.ir.VectorType(cgutils.ir.FloatType(), array_type.shape[-1])
    return builder.bitcast(_numbers(context, builder, array_type, array), row_type.as_pointer())


def _load(builder: Any, pointer: Any, index: Any) -> Any:
    return builder.load(builder.gep(pointer, [index]), align=4)


def _pick(builder: Any, row: Any, places: Iterable[int]) -> Any:
    """Return a row of the numbers at these places."""
    indexes = list(places)
    index_type = cgutils.ir.VectorType(cgutils.int32_t, len(indexes))
    return builder.shuffle_vector(row, row, index_type(indexes))


def _scale(builder: Any, factor: Any, row: Any) -> Any:
    in_first_place = builder.insert_element(row.type(None), factor, cgutils.int32_t(0))
    return builder.fmul(_pick(builder, in_first_place, [0] * row.type.count), row)


@intrinsic  # type: ignore[untyped-decorator]
def sum_rows(_typing_context: Any, result: Any, matrix: Any, chosen: Any, count: Any) -> Any:
    """Set `result` to `matrix[chosen[:count]].sum(axis=0)`."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        target = _rows(context, builder, result, arguments[0])
        rows = _rows(context, builder, matrix, arguments[1])
        indexes = _numbers(context, builder, chosen, arguments[2])
        total = cgutils.alloca_once_value(builder, target.type.pointee(None))
        with cgutils.for_range(builder, arguments[3]) as loop:
            row = _load(builder, rows, _load(builder, indexes, loop.index))
            builder.store(builder.fadd(builder.load(total), row), total)
        builder.store(builder.load(total), target, align=4)

    return numba.void(result, matrix, chosen, numba.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def multiply(_typing_context: Any, result: Any, vector: Any, matrix: Any) -> Any:
    """Set `result` to `vector @ matrix`."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        target = _rows(context, builder, result, arguments[0])
        factors = _numbers(context, builder, vector, arguments[1])
        rows = _rows(context, builder, matrix, arguments[2])
        total = cgutils.alloca_once_value(builder, target.type.pointee(None))
        with cgutils.for_range(builder, cgutils.intp_t(vector.shape[0])) as loop:
            factor = _load(builder, factors, loop.index)
            row = _scale(builder, factor, _load(builder, rows, loop.index))
            builder.store(builder.fadd(builder.load(total), row), total)
        builder.store(builder.load(total), target, align=4)

    return numba.void(result, vector, matrix), emit


@intrinsic  # type: ignore[untyped-decorator]
def dot_row(_typing_context: Any, vector: Any, matrix: Any, index: Any) -> Any:
    """Return `vector @ matrix[index]`. The vector's length must be a power of 2."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        factors = builder.load(_rows(context, builder, vector, arguments[0]), align=4)
        row = _load(builder, _rows(context, builder, matrix, arguments[1]), arguments[2])
        sums = builder.fmul(factors, row)
        while half := sums.type.count // 2:
            lower, upper = range(half), range(half, 2 * half)
            sums = builder.fadd(_pick(builder, sums, lower), _pick(builder, sums, upper))
        return builder.extract_element(sums, cgutils.int32_t(0))

    return numba.float32(vector, matrix, numba.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def add_to_row(_typing_context: Any, matrix: Any, index: Any, factor: Any, vector: Any) -> Any:
    """Add `factor * vector` to `matrix[index]`."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        target = builder.gep(_rows(context, builder, matrix, arguments[0]), [arguments[1]])
        row = builder.load(_rows(context, builder, vector, arguments[3]), align=4)
        total = builder.fadd(builder.load(target, align=4), _scale(builder, arguments[2], row))
        builder.store(total, target, align=4)

    return numba.void(matrix, numba.int64, numba.float32, vector), emit
