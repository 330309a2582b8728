"""What one seat sees."""

import msgspec

from nlk_net.game.cards import Card


class View(msgspec.Struct, frozen=True, omit_defaults=True):
    """A view holds enough to choose a move with no memory of the game."""

    seat: int
    phase: int
    hand: tuple[Card, ...]
    counts: tuple[int, ...]
    talon: int
    # These fields belong to phase one.
    tops: tuple[Card, ...] | None = None
    drawn: Card | None = None
    # These fields belong to phase two.
    trump: str | None = None
    attacker: int | None = None
    defender: int | None = None
    table: tuple[Card, ...] | None = None
