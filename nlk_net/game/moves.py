"""Moves. A move is its own notation: a verb, then a card or a seat where it needs one."""

from collections.abc import Sequence
from typing import TypeAlias

Move: TypeAlias = str

CARD_VERBS = ("lead", "beat", "throw")
BARE_VERBS = ("draw", "keep", "take", "pass")


def split(move: Move) -> tuple[str, str]:
    """The verb, and the card or seat ("" for none)."""
    verb, _, target = move.partition(" ")
    return verb, target


def card_verb(legal: Sequence[Move]) -> str:
    """What playing a card is called at a phase-two turn with these legal moves."""
    return {"take": "beat", "pass": "throw"}.get(legal[-1], "lead")
