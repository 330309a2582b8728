"""The way to the compiled search, which needs the extra `fast`."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.rules import STANDARD
from nlk_net.text import mark

if TYPE_CHECKING:
    from nlk_net.bots.search.compiled.duel import Duel
    from nlk_net.bots.search.compiled.tree import Search

INSTALLED = find_spec("numba") is not None
MISSING = mark('The expert needs the extra `fast`. In a clone, run: pip install ".[fast]"')
COMPILING = mark("Compiling the search. This takes some seconds, and happens only once.")

# Whoever times bots puts something here that stops their clock.
while_loading: Callable[[], AbstractContextManager[object]] = nullcontext


class Compiled(NamedTuple):
    search: "type[Search]"
    duel: "type[Duel]"


class _NotCached(Exception):
    pass


_loaded: list[Compiled] = []


def warn() -> None:
    logging.getLogger(__name__).warning(COMPILING)


def prepare(*, may_compile: bool) -> bool:
    """Says nothing itself. Returns False if it would have to compile, and may not."""

    def on_compile() -> None:
        if not may_compile:
            raise _NotCached

    try:
        return not INSTALLED or bool(load(on_compile))
    except _NotCached:
        return False


def load(on_compile: Callable[[], None] = warn) -> Compiled:
    """From the cache, or else by compiling. Raises `ImportError`."""
    if not INSTALLED:
        raise ImportError(MISSING)
    if not _loaded:
        with while_loading():
            from nlk_net.bots.search.compiled import compiler, duel, tree

            phase = PhaseTwo(STANDARD, [["7C"], ["8C"]], "S", 0)
            with compiler.telling(on_compile):
                tree.Search(phase, 0, Random(0), 0).run(1)
                duel.Duel(0).is_safe(phase)
        _loaded.append(Compiled(tree.Search, duel.Duel))
    return _loaded[0]
