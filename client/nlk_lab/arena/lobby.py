"""The host's own lobby, with one table that deals as the plan says. `cmd:` bots play at it."""

import threading

from msgspec.structs import replace

from nlk_lab.arena.plan import Plan
from nlk_lab.arena.program import ADVICE, EntrantLink, Program
from nlk_lab.arena.results import Forfeit, Forfeited
from nlk_net.game import Move, Rules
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

# The supervisor enforces the time limit, so this lobby's clock stands still during a game. It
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


class ArenaLobby(Lobby):
    """The methods that wait for a program raise `Forfeited`, and have no time limit."""

    def __init__(self, plan: Plan) -> None:
        seconds = plan.move_seconds
        settings = Settings(
            players=plan.seats, rules=plan.rules, turn_seconds=seconds, throw_in_seconds=seconds
        )
        super().__init__(settings)
        self._plan, self._now = plan, 0.0
        self._deals = _PlannedDeals(MAIN_TABLE, plan.seed)
        self._links: dict[int, EntrantLink] = {}  # by entrant
        self._awaited: Link | None = None
        self._changed = threading.Condition()  # guards all of the lobby
        self.tables.deals_for = lambda *_: self._deals
        self.open(self._now)

    def seat(self, entrant: int, secret: str) -> None:
        """Have it ready for the game with this secret. A program may end after any game."""
        with self._changed:
            self._deals.secret = secret
            if entrant in self._links and not self._wait_until_ready(entrant).forfeit:
                return
            self._remove(entrant)
        name, command = self._plan.names[entrant], self._plan.entrants[entrant].command
        link = self._links[entrant] = Program(name, command) if command else EntrantLink(name)
        with self._changed:
            if isinstance(link, Program):
                link.listen(self._hear)
            else:
                for request in (requests.Hello(PROTOCOL, name), requests.Join()):
                    self.serve(link, request, self._now)
            if forfeit := self._wait_until_ready(entrant).forfeit:
                raise Forfeited(forfeit)

    def deal(self, setup: DealSetup) -> Deal:
        with self._changed:
            self._deals.coming, table = setup, self.tables.by_name[MAIN_TABLE]
            self._now += _SECONDS_A_GAME
            for seat in table.seating.seats:
                seat.player.ready = True  # a program cannot take it back any more
            table.advance(self._now)
            self.journal.clear()
            assert table.deal
            return table.deal

    def play(self, entrant: int, deal: Deal, move: Move | None) -> None:
        """Make a Python bot's move, or with None wait until a program has made its own."""
        with self._changed:
            link = self._awaited = self._links[entrant]
            if move:
                self.move(link, requests.Move(deal.turn, move), self._now)
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._awaited is None or link.forfeit)
            if self._awaited and link.forfeit:
                raise Forfeited(link.forfeit)

    def forfeit(self, entrant: int, seat: int) -> None:
        with self._changed:
            self._awaited = None
            if (table := self.tables.by_name[MAIN_TABLE]).deal:
                table.forfeit(seat, self._now)
            self._remove(entrant)

    def close(self) -> None:
        for link in self._links.values():
            link.close()

    def serve(self, link: Link, request: requests.OtherRequest, now: float) -> None:
        assert isinstance(link, EntrantLink)
        match request:
            case requests.Hello():
                request = requests.Hello(request.protocol, link.name, bot=True)
            case requests.Join():
                request = requests.Join()
            case _ if isinstance(request, requests.ChangeRequest | requests.OwnerRequest):
                raise BadMessage("The arena's table cannot be changed.")
            case requests.Leave():  # the table would have a house bot play on for it
                link.forfeit = link.forfeit or Forfeit("left in a game", ADVICE)
                return link.send(frame(Left(MAIN_TABLE)))
        return super().serve(link, request, now)

    def move(self, link: Link, move: requests.Move, now: float) -> None:
        assert isinstance(link, EntrantLink)
        # The arena times each move, so it must have seen the one before.
        if (deal := self.tables.by_name[MAIN_TABLE].deal) and deal.turn == move.turn:
            self._changed.wait_for(lambda: self._awaited is link)
        try:
            super().move(link, move, now)
            self._awaited = None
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

    def _wait_until_ready(self, entrant: int) -> EntrantLink:
        link = self._links[entrant]
        if isinstance(link, Program):
            self._changed.wait_for(
                lambda: link.forfeit or ((player := link.player) and player.table and player.ready)
            )
        return link

    def _remove(self, entrant: int) -> None:
        if link := self._links.pop(entrant, None):
            player = link.player
            link.close()
            self.disconnect(link, self._now)
            if player:
                self.forget(player, self._now)
