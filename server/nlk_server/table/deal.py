"""One game at a table: its history, its turn numbers, and the messages that tell of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from random import Random

import msgspec

from nlk_net.bots import Position
from nlk_net.bots.levels import quick_strategy_for
from nlk_net.bots.turn import turn_in
from nlk_net.game import Move, Replay, Setup
from nlk_net.game.events import Event
from nlk_net.game.shuffle import digest
from nlk_net.protocol.limits import MAX_INTEGER
from nlk_net.protocol.replies import Events, Prompt

STAND_IN = "normal"
EVENTS_PER_REPLAY = 500  # keeps the longest game's frames far below the limit


class DealSetup(Setup, frozen=True, kw_only=True):
    next_secret: str
    seeded: bool
    turns_used: int


class Deal(Replay):
    setup: DealSetup

    offers_throw_in = False

    def __init__(self, setup: DealSetup, moves: Iterable[Move] = ()) -> None:
        self.turns_used = setup.turns_used
        self.next_commitment = digest(setup.next_secret)
        super().__init__(setup, moves)

    @property
    def turn(self) -> int:
        """The open prompt's number.

        A round of throw-in offers has one number per seat, used or not. Otherwise the gaps
        between a player's numbers would tell how many others had passed.
        """
        offset = self.game.to_move if self.offers_throw_in else 0
        return (self.turns_used + offset) % MAX_INTEGER + 1

    def play(self, move: Move) -> list[Event]:
        if events := super().play(move):
            self.turns_used += self.game.players if self.offers_throw_in else 1
        self.offers_throw_in = "pass" in self.game.legal_moves[-1:]
        return events

    def quick_move(self, level: str | None) -> Move:
        """Return a move that needs no search. A searching level plays as `normal` does."""
        if len(self.game.legal_moves) == 1:
            return self.game.legal_moves[0]
        return quick_strategy_for(level or STAND_IN)(turn_in(self.game, (), self._random))

    def position(self) -> Position:
        # Hashed, as the search must not learn the secret, which gives the talon's order.
        seed = digest(f"{self.setup.secret}:bots:{len(self.moves)}")
        events = tuple(self.events)
        return Position(seat=self.game.to_move, seed=seed, rules=self.game.rules, events=events)

    def prompt(self, seconds: int | None) -> Prompt:
        return Prompt(self.turn, self.game.legal_moves, self.game.view(self.game.to_move), seconds)

    def report(self, events: list[Event], seconds: int | None) -> Events:
        """The message for the latest events."""
        if self.game.outcome or self.offers_throw_in:
            return Events(tuple(events))
        return Events(tuple(events), self.game.to_move, seconds)

    def history(self, seconds: int | None) -> list[Events]:
        """The game so far, for somebody who has just come."""
        starts = range(0, len(self.events), EVENTS_PER_REPLAY)
        *parts, last = (self.events[start : start + EVENTS_PER_REPLAY] for start in starts)
        messages = [*(Events(tuple(part)) for part in parts), self.report(last, seconds)]
        return [msgspec.structs.replace(message, replay=True) for message in messages]

    @cached_property
    def _random(self) -> Random:
        return Random(f"{self.setup.secret}:bots")


@dataclass(eq=False)
class SearchJob:
    """A house bot's search, which takes too long for the host to do it between requests."""

    table: str
    deal: Deal
    level: str
    queued: bool = False
