"""What happens in a game. Events are all public, and together they are the whole game."""

from typing import Any, TypeAlias

import msgspec

from nlk_net.game.cards import Card

__all__ = [
    "Beat", "Dealt", "Discarded", "Drew", "Ended", "Event", "Gave", "Kept", "Led", "Out", "Threw",
    "Took", "Trump",
]  # fmt: skip


class _Event(
    msgspec.Struct, frozen=True, tag=str.lower, tag_field="type", omit_defaults=True, gc=False
):
    pass


class Dealt(_Event, frozen=True):
    game: str
    dealer: int
    commitment: str
    names: tuple[str, ...]
    cards: tuple[Card, ...]
    cuts: tuple[str, ...]
    # A `Rules` would not do, since a newer host may have more options. An older one sends none.
    rules: dict[str, Any] | None = None

    def __hash__(self) -> int:
        # The usual hash of all fields would fail on the dictionary of rules.
        return hash((self.game, self.cards))


class Drew(_Event, frozen=True):
    seat: int
    card: Card


class Kept(_Event, frozen=True):
    seat: int
    card: Card


class Gave(_Event, frozen=True):
    seat: int
    to: int
    card: Card


class Trump(_Event, frozen=True):
    seat: int
    card: Card


class Led(_Event, frozen=True):
    seat: int
    to: int
    card: Card


class Beat(_Event, frozen=True):
    seat: int
    card: Card


class Threw(_Event, frozen=True):
    seat: int
    card: Card


class Took(_Event, frozen=True):
    seat: int
    cards: tuple[Card, ...]


class Discarded(_Event, frozen=True):
    cards: tuple[Card, ...]


class Out(_Event, frozen=True):
    seat: int


class Ended(_Event, frozen=True):
    reason: str
    loser: int | None = None
    # A game knows nothing of the shuffle; a `Replay` fills these in.
    secret: str = ""
    next_commitment: str = ""


Event: TypeAlias = (
    Dealt | Drew | Kept | Gave | Trump | Led | Beat | Threw | Took | Discarded | Out | Ended
)
