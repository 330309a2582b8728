"""Who plays, and the cards and seats of each game. None of it depends on where a game runs."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from nlk_client.bots.bot import name_for
from nlk_client.bots.loading import BotFile, prepare_level, read_bot
from nlk_lab.processes import CannotRun, found
from nlk_net.bots import LEVELS
from nlk_net.game import Rules
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.game.shuffle import digest
from nlk_server.table.deal import DealSetup

COMMAND = "cmd:"
_BATCHES = 64
_MAX_DEALS_IN_BATCH = 50
_DEALS_FOR_A_PROGRAM = 10  # which is slow to start


@dataclass(frozen=True)
class Entrant:
    """A level, unless it has a file or a command."""

    source: str  # as typed
    file: BotFile | None = None
    command: tuple[str, ...] = ()
    filler: bool = False


def entrants_for(sources: Sequence[str]) -> tuple[Entrant, ...]:
    """Raises `BadBot` and `CannotRun`."""
    fillers = [Entrant("normal", filler=True)] * (MIN_PLAYERS - len(sources))
    return (*map(_entrant, sources), *fillers)


def _entrant(source: str) -> Entrant:
    if not source.startswith(COMMAND):
        prepare_level(source)
        return Entrant(source, None if source in LEVELS else read_bot(source))
    text = source.removeprefix(COMMAND)
    try:
        words = shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
    except ValueError:
        raise CannotRun(f"{source} has a quote that is not closed.") from None
    found(words)
    return Entrant(source, command=tuple(words))


@dataclass(frozen=True, kw_only=True)
class Plan:
    entrants: tuple[Entrant, ...]
    games: int
    seed: str
    rules: Rules
    move_seconds: float
    keep_losses: bool = False  # the first bot's

    @property
    def seats(self) -> int:
        return len(self.entrants)

    @property
    def has_programs(self) -> bool:
        return any(entrant.command for entrant in self.entrants)

    @cached_property
    def names(self) -> list[str]:
        """What the bots are called at the table."""
        names = [
            "Program" if entrant.command else name_for(entrant.source) for entrant in self.entrants
        ]
        return [f"{name} {number}" for number, name in enumerate(names, 1)]

    def batches(self) -> list[range]:
        """Games by number. Bots start afresh in each batch, so the jobs must not affect these."""
        fewest = _DEALS_FOR_A_PROGRAM if self.has_programs else 1
        deals = min(max(fewest, self.games // self.seats // _BATCHES), _MAX_DEALS_IN_BATCH)
        games, size = range(self.games), deals * self.seats
        return [games[start : start + size] for start in games[::size]]

    def seating(self, number: int) -> list[int]:
        """The entrant in each seat. Neighbours matter, so each deal has an order of its own."""
        shift = number % self.seats
        order = Random(f"{self._secret(number)}:order").sample(range(self.seats), self.seats)
        return order[shift:] + order[:shift]

    def setup(self, number: int, seating: Sequence[int]) -> DealSetup:
        return DealSetup(
            game=digest(f"{self.seed!a}:game:{number}")[:16],
            secret=self._secret(number),
            next_secret=self._secret(number + 1),
            dealer=number // self.seats % self.seats,
            names=tuple(self.names[entrant] for entrant in seating),
            cuts=("",) * self.seats,
            rules=self.rules,
            seeded=True,
            turns_used=0,
        )

    def _secret(self, number: int) -> str:
        return digest(f"{self.seed!a}:deal:{number // self.seats}")[:32]
