"""The house bots."""

from nlk_net.bots.hard_level import hard
from nlk_net.bots.turn import Strategy, Turn
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Move


def easy(turn: Turn) -> Move:
    """Any legal move."""
    return turn.random.choice(turn.legal)


def normal(turn: Turn) -> Move:
    """The yardstick that the strength of other bots is stated against."""
    return yardstick(turn.legal, turn.view.trump)


LEVELS: dict[str, Strategy] = {"easy": easy, "normal": normal, "hard": hard}
