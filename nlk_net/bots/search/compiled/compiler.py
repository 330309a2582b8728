"""Compiling functions with Numba, and keeping the machine code in a cache.

Mark a function that Python calls with `@compiled`, and one that only compiled code calls with
`@helper`. The rules on bit sets cannot import Numba, so they are marked here.
"""

import ast
import inspect
import sys
from collections.abc import Callable, Iterator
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


def _mark_shared_code() -> None:
    """Let compiled code call the functions that plain Python runs too."""
    for function in (at_random, lowest_card, lowest_number):
        helper(function)
    for module in (phase_one, phase_two):
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                helper(function)


_mark_shared_code()
