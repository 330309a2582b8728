"""The simple, sound way to play."""

from collections.abc import Sequence

from nlk_net.game import Move


def yardstick(legal: Sequence[Move], trump: str | None) -> Move:
    """The lowest non-trump that serves; else the lowest trump, which it never throws in."""
    if trump is None:  # phase one
        return legal[0]
    # Legal moves come lowest card first, and end in their suit; `take` or `pass` comes last.
    for move in legal:
        if move[-1] != trump and move != "take":
            return move
    return legal[0]


def usual_first(legal: Sequence[Move], trump: str | None) -> list[Move]:
    usual = yardstick(legal, trump)
    return [usual, *(move for move in legal if move != usual)]
