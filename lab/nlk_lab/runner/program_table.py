"""A `cmd:` bot has a real table of its own, at which the others' moves are repeated."""

import threading
from collections.abc import Callable
from time import perf_counter

from msgspec.structs import replace

from nlk_lab.runner.plan import Entrant, Plan
from nlk_lab.runner.program import ADVICE, GETTING_READY, EntrantLink, Program
from nlk_lab.runner.results import Forfeit, Forfeited
from nlk_lab.runner.time_limits import START_SECONDS, too_slow
from nlk_net.game import Move, Replay, Rules
from nlk_net.io.processes.blocking import TICK_SECONDS, ticks
from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import frame
from nlk_net.protocol.limits import MAIN_TABLE, PROTOCOL
from nlk_net.protocol.replies import Left
from nlk_server.lobby.link import Link
from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import Settings
from nlk_server.table.deal import Deal, DealSetup
from nlk_server.table.deal_sequence import DealSequence
from nlk_server.table.seating import Seat

# The worker enforces the time limit, so this lobby's clock stands still during a game. It
# moves on between games, which refills the rate limits.
_SECONDS_A_GAME = 20


class _PlannedDeals(DealSequence):
    coming: DealSetup | None = None

    def next_setup(self, seats: list[Seat], rules: Rules) -> DealSetup | None:
        if not (setup := self.coming):
            return None
        self.coming = None
        seats.sort(key=lambda seat: setup.names.index(seat.player.name))
        return replace(setup, turns_used=self.turns_used)


class ProgramBot:
    """A `Contestant`."""

    def __init__(self, entrant: Entrant, plan: Plan) -> None:
        self._entrant, self._plan = entrant, plan
        self._lobby: _ProgramLobby | None = None

    def start(self, setup: DealSetup, seat: int) -> None:
        seconds = max(self._plan.move_seconds, START_SECONDS)
        if self._lobby and self._lobby.get_ready(setup, seconds):  # it may end after any game
            self.close()
        if not self._lobby:
            program = Program(setup.names[seat], self._entrant, seconds)
            self._lobby = _ProgramLobby(program, setup, self._plan.move_seconds)
            if forfeit := self._lobby.get_ready(setup, seconds):
                self.close()
                raise Forfeited(forfeit)

    def choose(self, replay: Replay) -> tuple[Move, float]:
        assert self._lobby
        try:
            return self._lobby.next_move(replay.moves)
        except Forfeited:
            self.close()
            raise

    def finish(self, replay: Replay, forfeiting_seat: int | None) -> None:
        if self._lobby:
            self._lobby.finish(replay.moves, forfeiting_seat)

    def close(self) -> None:
        if lobby := self._lobby:
            self._lobby = None
            lobby.program.close()

    end_batch = close


class _ProgramLobby(Lobby):
    def __init__(self, program: Program, first: DealSetup, seconds: float) -> None:
        players, rules = len(first.names), first.rules
        super().__init__(
            Settings(players=players, rules=rules, turn_seconds=seconds, throw_in_seconds=seconds)
        )
        self.program, self._now = program, 0.0
        self._deals = _PlannedDeals(MAIN_TABLE, seed="")
        self._setup = first
        self._deal: Deal | None = None
        self._others = {name: EntrantLink(name) for name in first.names if name != program.name}
        self._changed = threading.Condition()  # guards all of the lobby
        self.tables.deals_for = lambda *_: self._deals
        self.open(self._now)
        for link in self._others.values():
            for request in (requests.Hello(PROTOCOL, link.name), requests.Join()):
                self.serve(link, request, self._now)
        program.listen(self._hear)

    def get_ready(self, setup: DealSetup, seconds: float) -> Forfeit | None:
        with self._changed:
            self._setup, self._deal, self._deals.secret = setup, None, setup.secret
            program = self.program
            if self._wait(lambda: (p := program.player) and p.table and p.ready, seconds):
                return program.forfeit
            return program.forfeit or too_slow(seconds, "to get ready", GETTING_READY)

    def next_move(self, moves: list[Move]) -> tuple[Move, float]:
        """The program's, after these. Raises `Forfeited`."""
        with self._changed:
            deal, seconds, start = self._catch_up(moves), self.settings.turn_seconds, perf_counter()
            if self._wait(lambda: len(deal.moves) > len(moves), seconds):
                return deal.moves[len(moves)], perf_counter() - start
            raise Forfeited(self.program.forfeit or too_slow(seconds, "for a move"))

    def finish(self, moves: list[Move], forfeiting_seat: int | None) -> None:
        with self._changed:
            if (self._deal or forfeiting_seat is None) and not self._catch_up(moves).game.outcome:
                assert forfeiting_seat is not None
                self.tables.by_name[MAIN_TABLE].forfeit(forfeiting_seat, self._now)

    def _catch_up(self, moves: list[Move]) -> Deal:
        table = self.tables.by_name[MAIN_TABLE]
        if not self._deal:
            self._deals.coming = self._setup
            self._now += _SECONDS_A_GAME
            for seat in table.seating.seats:
                seat.player.ready = True  # a program cannot take it back any more
            table.advance(self._now)
            self.journal.clear()
            self._deal = table.deal
        deal = self._deal
        assert deal
        for move in moves[len(deal.moves) :]:
            link = self._others[deal.setup.names[deal.game.to_move]]
            self.move(link, requests.Move(deal.turn, move), self._now)
        return deal

    def _wait(self, condition: Callable[[], object], seconds: float) -> bool:
        for _ in ticks(seconds):
            if condition() or self.program.forfeit:
                break
            self._changed.wait(TICK_SECONDS)
        return bool(condition())

    def serve(self, link: Link, request: requests.OtherRequest, now: float) -> None:
        assert isinstance(link, EntrantLink)
        match request:
            case requests.Hello():
                request = requests.Hello(request.protocol, link.name, bot=True)
            case requests.Join():
                request = requests.Join()
            case _ if isinstance(request, requests.ChangeRequest | requests.OwnerRequest):
                raise BadMessage("This table cannot be changed.")
            case requests.Leave():  # the table would have a house bot play on for it
                link.forfeit = link.forfeit or Forfeit("left in a game", ADVICE)
                return link.send(frame(Left(MAIN_TABLE)))
        return super().serve(link, request, now)

    def move(self, link: Link, move: requests.Move, now: float) -> None:
        assert isinstance(link, EntrantLink)
        try:
            super().move(link, move, now)
        except Refusal as refusal:
            if refusal.code is Code.ILLEGAL_MOVE:
                details = f"It sent {move.move[:40]!r}. {refusal.message}"
                link.forfeit = Forfeit("played an illegal move", details)
            raise

    def _hear(self, link: EntrantLink, news: bytes | Forfeit) -> None:
        with self._changed:
            if isinstance(news, Forfeit):
                link.forfeit = link.forfeit or news
            elif not link.forfeit:
                self.receive(link, news, self._now)
            self._changed.notify_all()
