"""Moves. A move is its own notation: a verb, then a card or a seat where it needs one."""

from typing import TypeAlias

Move: TypeAlias = str

CARD_VERBS = ("lead", "beat", "throw")
BARE_VERBS = ("draw", "keep", "take", "pass")


def split(move: Move) -> tuple[str, str]:
    """The verb, and the card or seat ("" for none)."""
    verb, _, target = move.partition(" ")
    return verb, target
