"""Who plays, and the cards and seats of a game. None of it depends on where the game runs."""

import os
import shlex
import sys
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from nlk_lab.bots.loading import BotFile, prepare_level, read_bot
from nlk_lab.processes import NO_SHELL, CannotRun, found, needs_shell
from nlk_net.bots.levels import levels_for
from nlk_net.bots.search import installed_search
from nlk_net.game import Rules
from nlk_net.game.shuffle import digest
from nlk_net.io.bot_names import name_for
from nlk_server.embedding import DealSetup

COMMAND_PREFIX = "cmd:"


@dataclass(frozen=True)
class Entrant:
    """A level, unless it has a file or a command."""

    source: str  # as typed
    file: BotFile | None = None
    command: tuple[str, ...] = ()
    folder: str = ""  # where it starts; by default where nlk did
    filler: bool = False


def entrant_for(source: str) -> Entrant:
    """Raises `BadBot` and `CannotRun`."""
    if source in levels_for(installed_search()):
        prepare_level(source)
        return Entrant(source)
    if not source.startswith(COMMAND_PREFIX):
        return Entrant(source, read_bot(source))
    found(words := split_command(source.removeprefix(COMMAND_PREFIX)))
    if needs_shell(words):
        print(f"Note: {NO_SHELL}", file=sys.stderr)
    return Entrant(source, command=words)


def split_command(text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text))
    except ValueError:
        raise CannotRun(f"{text} has a quote that is not closed.") from None


class Fixture(NamedTuple):
    number: int
    deal: int
    seating: tuple[int, ...]  # the entrant in each seat
    dealer: int = 0


# Bots start afresh in each one, so its games must not depend on the number of jobs.
Batch: TypeAlias = list[Fixture]


@dataclass(frozen=True, kw_only=True)
class Plan:
    entrants: tuple[Entrant, ...]
    seats: int
    seed: str
    rules: Rules
    move_seconds: float
    anonymous: bool = False  # bots do not learn whom they play
    disqualifies: bool = False  # one that keeps forfeiting misses the rest of the batch
    keep_losses: bool = False  # the first entrant's

    @property
    def has_programs(self) -> bool:
        return any(entrant.command for entrant in self.entrants)

    def secret(self, deal: int) -> str:
        return digest(f"{self.seed!a}:deal:{deal}")[:32]

    def setup(self, fixture: Fixture, viewer: int) -> DealSetup:
        """With the names that the bot in seat `viewer` is shown."""
        secret = self.secret(fixture.deal)
        if self.anonymous:
            names = [f"Opponent {n}" for n in range(1, self.seats)]
            names.insert(viewer, "You")
        else:
            names = [self._names[entrant] for entrant in fixture.seating]
        return DealSetup(
            game=digest(f"{self.seed!a}:game:{fixture.number}")[:16],
            secret=secret,
            next_secret=digest(f"{secret}:next")[:32],
            dealer=fixture.dealer,
            names=tuple(names),
            cuts=("",) * self.seats,
            rules=self.rules,
            seeded=True,
            turns_used=0,
        )

    @cached_property
    def _names(self) -> list[str]:
        names = ("Program" if each.command else name_for(each.source) for each in self.entrants)
        return [f"{name} {number}" for number, name in enumerate(names, 1)]


def module_seed_for(secret: str) -> str:
    return digest(f"{secret}:module")


def seed_for(secret: str, seat: int) -> str:
    """Of `turn.random`. By seat, so that the luck of a bot's own choices goes with the cards."""
    return digest(f"{secret}:seat:{seat}")[:16]
