"""How a game ended."""

import msgspec

from nlk_net.bots.turn import Position
from nlk_net.game.events import Event

_FEW_FORFEITS = 3
_TOLERATED_SHARE = 0.1


class RunError(Exception):
    """The run cannot go on."""


class Forfeit(msgspec.Struct, frozen=True, omit_defaults=True):
    reason: str  # follows the bot's name
    details: str = ""
    position: Position | None = None  # unless the game had not begun
    final: bool = False  # no game would go any better


class Forfeited(Exception):
    def __init__(self, forfeit: Forfeit) -> None:
        self.forfeit = forfeit


class Result(msgspec.Struct, omit_defaults=True):
    """Bots are numbered as the plan's entrants."""

    number: int
    seating: tuple[int, ...]
    seconds: list[float] = []  # by seat, spent on moves with a choice
    choices: list[int] = []
    loser: int | None = None
    forfeit: Forfeit | None = None  # the loser's
    skipped: bool = False
    events: list[Event] | None = None


def keeps_forfeiting(forfeits: int, games: int) -> bool:
    return forfeits >= _FEW_FORFEITS and forfeits > _TOLERATED_SHARE * games
