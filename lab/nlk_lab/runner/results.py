"""How a game ended."""

import msgspec

from nlk_net.bots.turn import Position
from nlk_net.game.events import Event


class RunError(Exception):
    """The run cannot go on."""


class Forfeit(msgspec.Struct, frozen=True, omit_defaults=True):
    reason: str  # It follows the bot's name in a sentence, as "crashed" does.
    details: str = ""
    position: Position | None = None  # There is none if the game had not begun.
    final: bool = False  # The bot cannot play at all, so it would forfeit every game.


class Forfeited(Exception):
    """The bot that was asked to start or to move forfeits the game."""

    def __init__(self, forfeit: Forfeit) -> None:
        self.forfeit = forfeit


class Result(msgspec.Struct, omit_defaults=True):
    """One game, as a worker reports it. A bot's number is its place in the plan's entrants."""

    number: int
    seating: tuple[int, ...]
    # For each seat, only the moves at which it had a choice are timed and counted.
    seconds: list[float] = []
    choices: list[int] = []
    loser: int | None = None
    forfeit: Forfeit | None = None  # Whoever forfeits is the loser.
    skipped: bool = False  # One of its bots had been dropped from the batch.
    events: list[Event] | None = None  # They are sent only for a loss that the plan keeps.
    output: dict[int, str] = {}  # A bot that has printed something has it under its number.


class ForfeitRecord(msgspec.Struct):
    """A forfeit as `--json` prints it and as a tournament stores it."""

    bot: int
    game: int
    reason: str
    details: str
    position: str | None  # The position is written as text, with a guess at the talon's order.
    file: str | None  # The position is saved here for `nlk retry`.
