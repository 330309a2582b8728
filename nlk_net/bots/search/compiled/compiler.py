"""Teaches Numba the rules in `playout.py`, and compiles with a cache."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import cgutils, event
from numba.extending import intrinsic, overload_method, register_jitable

from nlk_net.bots.search import playout
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.shuffle import digest

F = TypeVar("F", bound=Callable[..., Any])

# Numba's cache notices changes only to a function's own file, and to what it closes over.
RULES_DIGEST = digest(inspect.getsource(playout) + inspect.getsource(sys.modules[__name__]))


def helper(function: F, *, inline: bool = True) -> F:
    """For a function that compiled ones call."""
    register_jitable(error_model="numpy", forceinline=inline)(function)
    return function


def compiled(function: Callable[..., Any]) -> Any:
    try:
        return numba.njit(function, cache=True, nogil=True, error_model="numpy")
    except RuntimeError:  # there is no folder that the cache could be written to
        return numba.njit(function, nogil=True, error_model="numpy")


@helper
def chance(state: Any) -> float:
    """From its field `random`, by a linear congruential generator, whose high bits will do."""
    state.random = state.random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(np.int64(state.random >> np.uint64(32)) * 2.0**-32)


def array_rules(phase: PhaseTwo) -> playout.BitRules:
    rules = playout.bit_rules(phase)
    return rules._replace(beaters=np.array(rules.beaters, np.int64))


@contextmanager
def announcing_compilation(on_compile: Callable[[], None]) -> Iterator[None]:
    """Calls it once, if the block finds something missing from the cache."""

    class Listener(event.Listener):  # type: ignore[misc]
        told = False

        def on_start(self, _event: object) -> None:
            if not self.told:
                self.told = True
                on_compile()

        def on_end(self, _event: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


def _instruction(emit: Callable[..., Any]) -> Any:
    def typed(_context: Any, bits: Any) -> Any:
        return numba.int64(bits), lambda _context, builder, _signature, args: emit(builder, *args)

    return intrinsic(typed)


_ones = _instruction(lambda builder, bits: builder.ctpop(bits))
_zeros = _instruction(lambda builder, bits: builder.ctlz(bits, cgutils.false_bit))
overload_method(numba.types.Integer, "bit_count")(lambda bits: lambda bits: _ones(bits))
overload_method(numba.types.Integer, "bit_length")(lambda bits: lambda bits: 64 - _zeros(bits))
helper(playout.play_bouts)
helper(playout.at_random)
