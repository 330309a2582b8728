"""Where the network guides the compiled search, and where playouts do."""

from collections.abc import Sequence

from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.rules import Rules

PLACES = 4  # The network has room for this many players who are not out.
_SURE_HABIT = 0.8


def can_judge(rules: Rules, holders: int) -> bool:
    """Return whether the network has learned such games. Taking the whole table is another game."""
    return holders <= PLACES and rules.take == "unbeaten"


def prefers_network(phase: PhaseTwo, seat: int, habits: Sequence[float]) -> bool:
    """Return whether the network tells better than playouts how this game will end.

    It expects good play from all. Playouts foresee the errors of those who play like `normal`.
    """
    if habits and all(habits[other] >= _SURE_HABIT for other in phase.in_play if other != seat):
        return False
    return can_judge(phase.rules, len(phase.in_play))
