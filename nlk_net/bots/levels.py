"""The house bots."""

from collections.abc import Callable, Sequence
from random import Random

from nlk_net.bots.search import expert as deep
from nlk_net.bots.search import fast, gifts, habits, tree
from nlk_net.bots.turn import Strategy, Turn, replay_to
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Move, Replay
from nlk_net.game.game import phase_of
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo


def easy(turn: Turn) -> Move:
    """Any legal move."""
    return turn.random.choice(turn.legal)


def normal(turn: Turn) -> Move:
    """The yardstick that the strength of other bots is stated against."""
    return yardstick(turn.legal, turn.view.trump)


def hard(turn: Turn) -> Move:
    """A search that remembers every card. Given no events, it plays as `normal` does."""
    return _search(turn, gifts.best_gift, tree.best_move, habits.shares)


def expert(turn: Turn) -> Move:
    """As `hard`, but far deeper. Raises `ImportError` without the extra `fast`."""
    return _search(turn, deep.best_gift, deep.best_move, habits.likelihoods)


def _search(
    turn: Turn,
    best_gift: Callable[[PhaseOne, Random], Move],
    best_move: Callable[[PhaseTwo, Sequence[float], Random], Move],
    read_habits: Callable[[Replay], list[float]],
) -> Move:
    if len(turn.legal) == 1 or not turn.events:
        return normal(turn)
    replay = replay_to(turn.view.seat, turn.events, turn.rules, turn.random)
    phase = phase_of(replay.game)
    if isinstance(phase, PhaseOne):
        return best_gift(phase, turn.random)
    return best_move(phase, read_habits(replay), turn.random)


LEVEL_NAMES = ("easy", "normal", "hard", "expert")
SEARCHING = ("hard", "expert")  # too slow to be called from an event loop

# Those that can play here.
LEVELS: dict[str, Strategy] = {"easy": easy, "normal": normal, "hard": hard}
if fast.INSTALLED:
    LEVELS["expert"] = expert


def strategy_for(level: str) -> Strategy:
    """For a level that was chosen elsewhere: `hard` stands in for one that cannot play here."""
    return LEVELS.get(level, hard)
