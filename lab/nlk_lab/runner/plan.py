"""Who plays in a contest, and the cards and seats of each game.

Every secret and every random number of a game is derived from the plan's seed and the game's
`Fixture`. So a game is the same whichever worker plays it, and whenever.
"""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from msgspec import structs

from nlk_lab.bots.loading import BotFile, prepare_level, read_bot
from nlk_lab.processes import NO_SHELL, CannotRun, needs_shell, resolve_command
from nlk_net.bots.levels import levels_for
from nlk_net.bots.search import installed_search
from nlk_net.game import Rules
from nlk_net.game.events import Dealt, Event
from nlk_net.game.shuffle import digest
from nlk_net.io.bot_names import name_for
from nlk_server.embedding import DealSetup

COMMAND_PREFIX = "cmd:"
_WINDOWS_PATH = re.compile(r"""(?P<quoted>"[^"]*"|'[^']*')|(?<=[\w.])\\(?=[\w.])""")


@dataclass(frozen=True)
class Entrant:
    """A bot in a contest. If it has neither a file nor a command, its source is a level."""

    source: str  # The source is kept as the user typed it.
    file: BotFile | None = None
    command: tuple[str, ...] = ()
    folder: str = ""  # It starts in this folder, or by default where nlk did.
    # In a sandbox it sees this folder. With none, it sees only its `own_files`.
    own_folder: str = ""
    filler: bool = False  # It only takes a seat that the arena's bots leave free.

    @property
    def own_files(self) -> list[str]:
        """Return its Python file, or those files in its folder that its command names."""
        if self.file:
            return [self.file.path]
        paths = (os.path.abspath(os.path.join(self.folder, word)) for word in self.command)
        folder = os.path.abspath(self.folder)
        return [path for path in paths if path.startswith(folder + os.sep) and os.path.isfile(path)]


def entrant_for(source: str) -> Entrant:
    """Return the entrant for a level, a file or cmd:COMMAND. Raises `BadBot` and `CannotRun`."""
    if source in levels_for(installed_search()):
        prepare_level(source)
        return Entrant(source)
    if not source.startswith(COMMAND_PREFIX):
        file = read_bot(source)
        return Entrant(source, file, own_folder=os.path.dirname(file.path))
    words = split_command(source.removeprefix(COMMAND_PREFIX))
    resolve_command(words)  # A missing program is reported now, and not by a worker.
    if needs_shell(words):
        print(f"Note: {NO_SHELL}", file=sys.stderr)
    return Entrant(source, command=words, own_folder=os.getcwd())


def split_command(text: str) -> tuple[str, ...]:
    """Return a command's words, split as a shell would. Raises `CannotRun`."""
    # On Windows a backslash escapes nothing. Elsewhere, one inside a bare word is from Windows too.
    if os.name == "nt":
        escaped = text.replace("\\", "\\\\")
    else:
        escaped = _WINDOWS_PATH.sub(lambda found: found["quoted"] or "/", text)
    try:
        return tuple(shlex.split(escaped))
    except ValueError:
        raise CannotRun(f"{text} has a quote that is not closed.") from None


class Fixture(NamedTuple):
    """A game that is to be played. Games with the same `deal` have the same cards."""

    number: int
    deal: int
    seating: tuple[int, ...]  # Each seat has the number of its entrant.
    dealer: int = 0


# Bots start afresh in each batch, so its games must not depend on the number of jobs.
Batch: TypeAlias = list[Fixture]


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What holds for each entrant that is no house bot."""

    sandbox: bool = False
    memory_mib: int | None = None
    house_search: bool = True
    hidden: tuple[str, ...] = ()  # A sandbox hides these paths even inside an entrant's folder.


@dataclass(frozen=True, kw_only=True)
class Plan:
    entrants: tuple[Entrant, ...]
    seats: int
    seed: str
    rules: Rules
    move_seconds: float
    repeats_deals: bool = False  # A bot meets a deal again, in another batch.
    anonymous: bool = False  # Bots are not told whom they play.
    # A bot that cannot be loaded only forfeits. Without this, it stops the contest.
    disqualifies: bool = False
    drops_at_forfeit: bool = False  # A bot misses the rest of its batch after any forfeit.
    keep_losses: bool = False  # The games that the first entrant loses come back with their events.
    # Results have what the bots printed, and the events of each bot's first loss in a batch.
    hands_out: bool = False
    limits: Limits = Limits()

    @property
    def has_programs(self) -> bool:
        return any(entrant.command for entrant in self.entrants)

    def secret(self, deal: int) -> str:
        """Return the secret from which a deal is shuffled."""
        return digest(f"{self.seed!a}:deal:{deal}")[:32]

    def setup(self, fixture: Fixture, viewer: int) -> DealSetup:
        """Return a game's setup, with the names that the bot in seat `viewer` is shown."""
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
        names = []
        for number, entrant in enumerate(self.entrants, 1):
            name = "Program" if entrant.command else name_for(entrant.source)
            names.append(f"{name} {number}")
        return names


def with_names(events: Sequence[Event], names: tuple[str, ...]) -> list[Event]:
    """Return events with the names that one bot is shown, which differ in an anonymous contest."""
    return [
        structs.replace(event, names=names) if isinstance(event, Dealt) else event
        for event in events
    ]


def module_seed_for(secret: str) -> str:
    """Return the seed of `random` and NumPy in the game with this secret."""
    return digest(f"{secret}:module")


def seed_for(secret: str, seat: int) -> str:
    """Return the seed of `turn.random`. It goes with the seat, as the luck of the cards does."""
    return digest(f"{secret}:seat:{seat}")[:16]
