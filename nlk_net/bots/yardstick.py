"""The `normal` bot's way to play, which is simple and sound. The searches call it "usual"."""

from collections.abc import Sequence

from nlk_net.game import Move


def yardstick(legal: Sequence[Move], trump: str | None) -> Move:
    """Return the lowest card that is no trump, or else the lowest trump. It throws in no trump."""
    if trump is None:  # Phase one has no trumps.
        return legal[0]
    # Legal moves come lowest card first, and end in their suit; `take` or `pass` comes last.
    for move in legal:
        if move[-1] != trump and move != "take":
            return move
    return legal[0]


def usual_first(legal: Sequence[Move], trump: str | None) -> list[Move]:
    """Return the legal moves, with the `normal` bot's first."""
    usual = yardstick(legal, trump)
    return [usual, *(move for move in legal if move != usual)]
