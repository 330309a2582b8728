"""The compiled search is loaded at its first use, since importing Numba takes half a second."""

import threading
from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from nlk_net.game import Move
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.rules import STANDARD

if TYPE_CHECKING:
    from nlk_net.bots.search.compiled.duel import CompiledDuel
    from nlk_net.bots.search.compiled.guided_tree import GuidedTree
    from nlk_net.bots.search.compiled.tree import CompiledTree


class CompiledCode(NamedTuple):
    tree: "type[CompiledTree]"
    guided_tree: "type[GuidedTree]"
    duel: "type[CompiledDuel]"
    gift_chances: Callable[[PhaseOne, Random, int], dict[Move, float]]


_loaded: CompiledCode | None = None
_one_thread = threading.Lock()  # Numba would tell one thread of what another compiles.


def load_compiled(on_compile: Callable[[], None]) -> CompiledCode:
    """Return the compiled search, which a process loads only once. Raises `ImportError`."""
    global _loaded
    if _loaded is None:
        with _one_thread:
            _loaded = _loaded or _import_and_run(on_compile)
    return _loaded


def _import_and_run(on_compile: Callable[[], None]) -> CompiledCode:
    from nlk_net.bots.search.compiled.compiler import announcing_compilation
    from nlk_net.bots.search.compiled.duel import CompiledDuel
    from nlk_net.bots.search.compiled.gifts import gift_chances
    from nlk_net.bots.search.compiled.guided_tree import GuidedTree
    from nlk_net.bots.search.compiled.tree import CompiledTree

    # Numba compiles a function, or reads it from the cache, at its first call.
    phase = PhaseTwo(STANDARD, [["7C"], ["8C"]], "S", 0)
    last_draw = PhaseOne(STANDARD, [["7C"], ["7D"], ["7H"], ["7S"]], ["8C"], 0)
    with announcing_compilation(on_compile):
        CompiledTree(phase, 0, Random(0), 0).run(1)
        GuidedTree(phase, 0, Random(0), 0).run(1)
        CompiledDuel(0).is_safe(phase)
        gift_chances(last_draw, Random(0), 1)
    return CompiledCode(CompiledTree, GuidedTree, CompiledDuel, gift_chances)
