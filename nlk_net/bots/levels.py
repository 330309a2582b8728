"""The house bots."""

from collections.abc import Sequence

from nlk_net.bots.turn import Strategy, Turn
from nlk_net.game import Move, View
from nlk_net.game.cards import SUIT
from nlk_net.game.moves import split


def easy(turn: Turn) -> Move:
    """Any legal move."""
    return turn.random.choice(turn.legal)


def normal(turn: Turn) -> Move:
    """The yardstick that the strength of other bots is stated against."""
    return yardstick(turn.legal, turn.view)


def yardstick(legal: Sequence[Move], view: View) -> Move:
    """The lowest non-trump that serves; else the lowest trump, which it never throws in."""
    if view.phase == 1:
        return legal[0]
    # Legal moves come lowest card first, with `take` or `pass` last.
    for move in legal:
        _, card = split(move)
        if card and SUIT[card] != view.trump:
            return move
    return "pass" if legal[-1] == "pass" else legal[0]


LEVELS: dict[str, Strategy] = {"easy": easy, "normal": normal}
