"""What one seat sees."""

import msgspec

from nlk_net.game.cards import Card


class View(msgspec.Struct, frozen=True, omit_defaults=True):
    """Enough to choose a move with no memory of the game."""

    seat: int
    phase: int
    hand: tuple[Card, ...]
    counts: tuple[int, ...]
    talon: int
    # Phase one
    tops: tuple[Card, ...] | None = None
    drawn: Card | None = None
    # Phase two
    trump: str | None = None
    attacker: int | None = None
    defender: int | None = None
    table: tuple[Card, ...] | None = None
