"""The house bots.

`easy`, `normal`, `hard`, `expert` and `LEVELS` are for the authors of bots, and use the search that
is installed. Our own code has a `Search` at hand, and asks `strategy_for` instead.
"""

from collections.abc import Callable
from functools import cache, partial
from random import Random

from nlk_net.bots.search import COMPILED_SEARCH, PLAIN_SEARCH, Search, has_numba, installed_search
from nlk_net.bots.search.expert import best_move as expert_move
from nlk_net.bots.search.hard import best_move as hard_move
from nlk_net.bots.turn import Strategy, Turn, replay_to
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Move, Replay

LEVEL_NAMES = ("easy", "normal", "hard", "expert")
# A level's number rises when its play changes, so that no tournament mixes the two.
LEVEL_VERSIONS = {"easy": 1, "normal": 1, "hard": 1, "expert": 2}
SEARCHING = ("hard", "expert")  # These levels are too slow to be called from an event loop.


def easy(turn: Turn) -> Move:
    """Return a legal move at random."""
    return turn.random.choice(turn.legal)


def normal(turn: Turn) -> Move:
    """Return the lowest card that serves, sparing trumps.

    This is the yardstick against which the strength of other bots is stated.
    """
    return yardstick(turn.legal, turn.view.trump)


def hard(turn: Turn) -> Move:
    """Return the best move of a search that remembers every card.

    Given a turn with no events, it plays as `normal` does.
    """
    return _search_for_move(hard_move, installed_search(), turn)


def expert(turn: Turn) -> Move:
    """Return the best move of a compiled search, which a small network guides.

    Raises `ImportError` without the extra `fast`.
    """
    return _search_for_move(expert_move, installed_search(), turn)


def _search_for_move(
    best_move: Callable[[Replay, Random, Search], Move], search: Search, turn: Turn
) -> Move:
    if len(turn.legal) == 1 or not turn.events:
        return normal(turn)
    try:
        replay = replay_to(turn.view.seat, turn.events, turn.rules, turn.random)
    except ValueError:  # The game has a house rule that only a newer version knows.
        return normal(turn)
    return best_move(replay, turn.random, search)


def levels_for(search: Search) -> tuple[str, ...]:
    """Return the names of the levels that can play with this search."""
    return tuple(level for level in LEVEL_NAMES if level != "expert" or search.compiled)


def uses_compiled_code(level: str | None, search: Search) -> bool:
    """Return whether this level's first move has to load the search, and perhaps to compile it."""
    return level == "expert" and search.compiled


def strategy_for(level: str, search: Search) -> Strategy:
    """Return the strategy of a level, which can be sent to another process.

    The level may have been chosen on another machine, so `hard` stands in for one that is unknown
    or cannot play with this search.
    """
    if level in ("easy", "normal"):
        return quick_strategy_for(level)
    best_move = expert_move if uses_compiled_code(level, search) else hard_move
    return partial(_search_for_move, best_move, search)


def quick_strategy_for(level: str) -> Strategy:
    """Return the strategy of a level when there is no time to search."""
    return easy if level == "easy" else normal


@cache
def installed_levels() -> dict[str, Strategy]:
    """Return the levels that can play here, by name. This is the public `LEVELS`."""
    strategies = {"easy": easy, "normal": normal, "hard": hard, "expert": expert}
    return {
        name: strategies[name]
        for name in levels_for(COMPILED_SEARCH if has_numba() else PLAIN_SEARCH)
    }
