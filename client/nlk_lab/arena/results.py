"""How a game ended."""

import msgspec

from nlk_net.bots.turn import Position
from nlk_net.game.events import Event


class ArenaError(Exception):
    """The run cannot go on."""


class Forfeit(msgspec.Struct, frozen=True):
    deed: str  # follows the bot's name
    details: str = ""
    position: Position | None = None
    final: bool = False  # no game would go any better


class Forfeited(Exception):
    def __init__(self, forfeit: Forfeit) -> None:
        self.forfeit = forfeit


class Result(msgspec.Struct):
    """Bots are numbered as the plan's entrants."""

    number: int
    seconds: list[float]  # spent on moves with a choice
    choices: list[int]
    loser: int | None = None
    forfeit: Forfeit | None = None  # the loser's
    events: list[Event] | None = None

    @classmethod
    def empty(cls, number: int, seats: int) -> "Result":
        return cls(number, [0.0] * seats, [0] * seats)
