"""One game at a table: its history, its turn numbers, and the messages that tell of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from random import Random

from msgspec.structs import asdict, replace

from nlk_net.bots import Position
from nlk_net.bots.levels import quick_strategy_for
from nlk_net.bots.turn import turn_in
from nlk_net.game import Move, Replay, Setup
from nlk_net.game.events import Event
from nlk_net.game.game import phase_of
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.shuffle import digest
from nlk_net.protocol.limits import MAX_INTEGER
from nlk_net.protocol.replies import Events, PresentView, Prompt

STAND_IN = "normal"  # A bot of this level moves for a client.
EVENTS_PER_REPLAY = 500  # The limit keeps the longest game's frames far below the largest size.


class DealSetup(Setup, frozen=True, kw_only=True):
    """What a host fixes at the deal, besides the game's own setup."""

    next_secret: str  # The game's last event carries the commitment to it.
    seeded: bool
    turns_used: int  # Earlier games have used this many turn numbers.


class Deal(Replay):
    setup: DealSetup

    offers_throw_in = False  # The player to move is being asked whether to throw in.

    def __init__(self, setup: DealSetup, moves: Iterable[Move] = ()) -> None:
        self.turns_used = setup.turns_used
        self.next_commitment = digest(setup.next_secret)
        # By seat, the number of the event from which on the host has made all of a client's moves.
        self.stood_in: dict[int, int] = {}
        super().__init__(setup, moves)

    @property
    def turn(self) -> int:
        """Return the number of the open prompt.

        A round of throw-in offers has one number per seat, used or not. Otherwise the gaps
        between a player's numbers would tell how many others had passed.
        """
        offset = self.game.to_move if self.offers_throw_in else 0
        return (self.turns_used + offset) % MAX_INTEGER + 1

    def play(self, move: Move) -> list[Event]:
        events = super().play(move)
        # A pass causes no event, and the round of offers goes on with the same numbers.
        if events:
            self.turns_used += self.game.players if self.offers_throw_in else 1
        # Where a player may pass, that is the last of the legal moves.
        self.offers_throw_in = "pass" in self.game.legal_moves[-1:]
        return events

    def change_next_secret(self, secret: str) -> None:
        self.setup = replace(self.setup, next_secret=secret)
        self.next_commitment = digest(secret)

    def quick_move(self, level: str | None) -> Move:
        """Return a move that needs no search, for a bot of this level or else the stand-in."""
        if len(self.game.legal_moves) == 1:
            return self.game.legal_moves[0]
        return quick_strategy_for(level or STAND_IN)(turn_in(self.game, (), self._random))

    def position(self) -> Position:
        """Return what a search is told of the game."""
        # The seed is hashed, as the search must not learn the secret, which orders the talon.
        seed = digest(f"{self.setup.secret}:bots:{len(self.moves)}")
        events = tuple(self.events)
        return Position(seat=self.game.to_move, seed=seed, rules=self.game.rules, events=events)

    def prompt(self, seconds: int | None) -> Prompt:
        return Prompt(self.turn, self.game.legal_moves, self.game.view(self.game.to_move), seconds)

    def report(self, events: list[Event], seconds: int | None) -> Events:
        """Return the message for the latest events. It does not say who is offered a throw-in."""
        number = len(self.events) - len(events)
        if self.game.outcome or self.offers_throw_in:
            return Events(tuple(events), n=number)
        return Events(tuple(events), self.game.to_move, seconds, n=number)

    def history(self, seat: int | None, seconds: int | None) -> list[Events]:
        """Return the messages that tell the game so far to somebody who has just come."""
        *starts, last_start = range(0, len(self.events), EVENTS_PER_REPLAY)
        messages = []
        for start in starts:
            part = tuple(self.events[start : start + EVENTS_PER_REPLAY])
            messages.append(Events(part, replay=True, n=start, seat=seat))
        last = self.report(self.events[last_start:], seconds)
        stood_in = None if seat is None else self.stood_in.get(seat)
        messages.append(replace(last, replay=True, seat=seat, replay_end=True, stood_in=stood_in))
        return messages

    def present_view(self, seat: int | None, seconds: int | None) -> PresentView:
        """Return the game as a seat or a watcher sees it. It tells no more than the events do."""
        game = self.game
        seen = game.view(0 if seat is None else seat)
        view = PresentView(self.setup.game, len(self.events), self.setup.names, **asdict(seen))
        if seat is None:
            view.seat = view.hand = None
        phase = phase_of(game)
        if isinstance(phase, PhaseTwo):
            view.out = tuple(other for other in range(game.players) if other not in phase.in_play)
        if game.outcome:
            view.over = True
            view.loser = game.outcome.loser
            view.attacker = view.defender = None
        elif not self.offers_throw_in:
            view.waiting = game.to_move
            view.seconds = seconds
        return view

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
