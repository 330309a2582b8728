"""Compiling functions with Numba, and keeping the machine code in a cache.

Mark a function that Python calls with `@compiled`, and one that only compiled code calls with
`@helper`. The rules on bit sets cannot import Numba, so they are marked here.
"""

import ast
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, overload_method, register_jitable

from nlk_net.bots.search.playout import at_random
from nlk_net.game.bits import lowest_card, lowest_number
from nlk_net.game.bitwise import phase_one, phase_two
from nlk_net.game.shuffle import digest

F = TypeVar("F", bound=Callable[..., Any])


def helper(function: F) -> F:
    """Let compiled code call this function, which is inlined there."""
    register_jitable(error_model="numpy", forceinline=True)(function)
    return function


def large_helper(function: F) -> F:
    """Let compiled code call this function, without forcing a copy of it into each caller."""
    register_jitable(error_model="numpy")(function)
    return function


def compiled(function: Callable[..., Any]) -> Any:
    """Return a version of this function that is compiled at its first call."""
    _tie_cache_to_imports(function)
    dispatcher = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # There may be no folder that the cache could be written to.
        # `cache=True` does just this, with a class that cannot be chosen.
        dispatcher._cache = _OptionalCache(function)
    return dispatcher


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, except that a damaged file or a full disk only costs a compilation."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file may raise anything.
            with suppress(OSError):
                self.flush()  # An empty index lets the new code be saved.
            return None

    def save_overload(self, signature: Any, code: Any) -> None:
        with suppress(Exception):  # Saving reads the index too, which may still be damaged.
            super().save_overload(signature, code)


def _tie_cache_to_imports(function: Callable[..., Any]) -> None:
    """Make Numba compile this function again whenever a module that it imports has changed.

    Numba notices a change only in the function's own file, so it would go on playing by old rules.
    But it names the cache's files after the function. So we put a digest of every module of ours
    that the function's module imports, directly or not, into the function's name.
    """
    modules = [function.__module__]
    for module in modules:  # The list grows as we go through it.
        modules += [name for name in _our_imports(module) if name not in modules]
    sources = "".join(inspect.getsource(sys.modules[module]) for module in modules)
    function.__qualname__ += f"_{digest(sources)[:12]}"


@cache
def _our_imports(module: str) -> list[str]:
    """Return the names of the nlk modules that this module imports at its top."""
    names: set[str] = set()
    for statement in ast.parse(inspect.getsource(sys.modules[module])).body:
        if isinstance(statement, ast.Import):
            names.update(alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            names.add(statement.module)
            names.update(f"{statement.module}.{alias.name}" for alias in statement.names)
    return sorted(name for name in names if name.startswith("nlk_") and name in sys.modules)


@contextmanager
def announcing_compilation(on_compile: Callable[[], None]) -> Iterator[None]:
    """Call `on_compile` once, if the block needs a function that is not in the cache."""

    class Listener(event.Listener):  # type: ignore[misc]
        announced = False

        def on_start(self, _event: object) -> None:
            if not self.announced:
                self.announced = True
                on_compile()

        def on_end(self, _event: object) -> None:
            """Do nothing. Numba requires this method."""

    with event.install_listener("numba:compile", Listener()):
        yield


@helper
def chance(state: Any) -> float:
    """Return a random number from 0 to 1, and advance the record's field `random`.

    This is Knuth's linear congruential generator, whose high bits are good enough for playouts.
    """
    state.random = state.random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(np.int64(state.random >> np.uint64(32)) * 2.0**-32)


# Numba lacks `int.bit_count` and `int.bit_length`. Each is one instruction of the processor.


@intrinsic  # type: ignore[untyped-decorator]
def _count_ones(_typing_context: Any, bits: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(bits), emit


@intrinsic  # type: ignore[untyped-decorator]
def _count_leading_zeros(_typing_context: Any, bits: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctlz(arguments[0], cgutils.false_bit)

    return numba.int64(bits), emit


overload_method(numba.types.Integer, "bit_count")(lambda bits: lambda bits: _count_ones(bits))
overload_method(numba.types.Integer, "bit_length")(
    lambda bits: lambda bits: 64 - _count_leading_zeros(bits)
)


# The network's arithmetic follows. Numba's own loops would keep each sum in memory, which is slow,
# and a library may add in another order on another processor, which could change a move. Here a
# whole row is one value, and the order is fixed. Each array is a record's field of 32-bit floats.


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


def _mark_shared_code() -> None:
    """Let compiled code call the functions that plain Python runs too."""
    for function in (at_random, lowest_card, lowest_number):
        helper(function)
    for module in (phase_one, phase_two):
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                helper(function)


_mark_shared_code()
