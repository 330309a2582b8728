"""A table: requests and the time go in, messages and a deadline come out.

Each request makes its change and then calls `advance`, which does all that follows by itself:
house bots move, seats close up, games start, and everybody hears what changed.
"""

import logging
import math
from collections.abc import Mapping

from nlk_net.game import IllegalMove, Move, Rules
from nlk_net.game.events import Ended
from nlk_net.game.shuffle import digest
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import frame
from nlk_net.protocol.message import Message
from nlk_net.protocol.replies import Said, SeatInfo, TableInfo, TableSummary
from nlk_server.deal import Deal
from nlk_server.dealing import Dealing
from nlk_server.player import Player
from nlk_server.seating import Seat, Seating

log = logging.getLogger(__name__)

COUNTDOWN = 3
STAND_IN = "normal"


class Table:
    def __init__(self, name: str, size: int | None, rules: Rules, dealing: Dealing) -> None:
        self.name = name
        self.rules = rules
        self.seating = Seating(size)
        self.dealing = dealing
        self.deal: Deal | None = None  # the running game
        self.deadline = math.inf  # when `advance` next has something to do
        self._counting_down_for: list[Seat] | None = None
        self._announced: TableInfo | None = None

    def join(self, player: Player, watch: bool, now: float) -> None:
        self.seating.admit(player, watch)
        player.table = self
        if watch:
            player.unready()
        log.info("%s %s table %s.", player.name, "watches" if watch else "joins", self.name)
        self._announced = None
        if self.deal:
            self._announce(now)
            for message in self.deal.replay():
                player.tell(message)
            if self.seating.seat_of(player) == self.deal.game.to_move:
                player.tell(self.deal.prompt())
        self.advance(now)

    def leave(self, player: Player, now: float) -> None:
        self.seating.remove(player)
        player.table = None
        player.unready()
        log.info("%s leaves table %s.", player.name, self.name)
        self.advance(now)

    def add_bot(self, player: Player, level: str, now: float) -> None:
        self._require_say(player)
        self.seating.add_bot(level)
        self.advance(now)

    def remove_bot(self, player: Player, seat: int | None, now: float) -> None:
        self._require_say(player)
        self.seating.remove_bot(seat)
        self.advance(now)

    def configure(
        self, player: Player, size: int | None, options: Mapping[str, object], now: float
    ) -> None:
        self._require_say(player)
        rules = self.rules.with_options(options)
        self.seating.resize(size)
        self.rules = rules
        self._counting_down_for = None
        self.advance(now)

    def chat(self, player: Player, text: str) -> None:
        self._broadcast(Said(player.name, text, self.seating.seat_of(player)))

    def move(self, player: Player, turn: int, move: Move, now: float) -> None:
        deal = self.deal
        if not deal or turn != deal.turn or self.seating.seat_of(player) != deal.game.to_move:
            raise stale_turn()
        try:
            self._play(deal, move)
        except IllegalMove as error:
            legal = ", ".join(deal.game.legal_moves)
            raise Refusal(Code.ILLEGAL_MOVE, f"{error} The legal moves are: {legal}.") from None
        self._play_unattended_seats()
        if not self.deal:
            self.advance(now)

    def advance(self, now: float) -> None:
        if self.deal:
            self._announce(now)
            self._play_unattended_seats()
        while not self.deal:
            self.seating.settle()
            due = self._is_due_to_start(now)
            self._announce(now)
            if not due:
                return
            self._start(now)
            self._play_unattended_seats()

    def summary(self) -> TableSummary:
        return TableSummary(
            table=self.name,
            names=tuple(seat.player.name for seat in self.seating.seats),
            free=self.seating.free,
            watchers=len(self.seating.watchers),
            playing=self.deal is not None,
            rules=self.rules.options(),
            size=self.seating.size,
        )

    def _require_say(self, player: Player) -> None:
        if self.deal:
            raise Refusal(Code.BAD_MESSAGE, "The table can be changed only between games.")
        if self.seating.seat_of(player) is None:
            raise Refusal(Code.BAD_MESSAGE, "Only a seated player can change the table.")

    def _is_due_to_start(self, now: float) -> bool:
        seats = self.seating.seats
        can_start = self.seating.can_start
        if can_start and self.seating.size is None and seats != self.dealing.lineup:
            if seats != self._counting_down_for:
                self._counting_down_for = seats.copy()
                self.deadline = now + COUNTDOWN
                self._announced = None
            if now < self.deadline:
                return False
        self._counting_down_for = None
        self.deadline = math.inf
        return can_start

    def _start(self, now: float) -> None:
        deal = self.deal = self.dealing.deal(self.seating.seats, self.rules)
        for seat in self.seating.seats:
            seat.player.unready()
        self._announce(now)
        self._broadcast(deal.report(deal.events))
        self._prompt(deal)

    def _play_unattended_seats(self) -> None:
        while self.deal and not (seat := self.seating.seats[self.deal.game.to_move]).attended:
            self._play(self.deal, self.deal.bot_move(seat.player.level or STAND_IN))

    def _play(self, deal: Deal, move: Move) -> None:
        if events := deal.play(move):
            self._broadcast(deal.report(events))
        if deal.game.outcome:
            self._finish(deal, deal.game.outcome)
        else:
            self._prompt(deal)

    def _prompt(self, deal: Deal) -> None:
        seat = self.seating.seats[deal.game.to_move]
        if seat.attended:
            seat.player.tell(deal.prompt())

    def _finish(self, deal: Deal, outcome: Ended) -> None:
        self.deal = None
        self.dealing.secret = deal.setup.next_secret
        if outcome.loser is None:
            log.info("Game over at table %s: nobody loses (%s).", self.name, outcome.reason)
        else:
            loser = self.seating.seats[outcome.loser].player
            loser.losses += 1
            log.info("Game over at table %s: %s loses.", self.name, loser.name)

    def _announce(self, now: float) -> None:
        """Send `table` to everybody, if it has changed."""
        info = TableInfo(
            table=self.name,
            players=tuple(map(_seat_info, self.seating.seats)),
            rules=self.rules.options(),
            playing=self.deal is not None,
            commitment=digest(self.dealing.secret),
            size=self.seating.size,
            queue=tuple(player.name for player in self.seating.queue),
            watchers=len(self.seating.watchers),
            seeded=self.dealing.seed is not None,
        )
        if info == self._announced:
            return
        if self._counting_down_for:
            info.starts_in = math.ceil(round(self.deadline - now, 3))
        for player in self.seating.clients():
            info.seat = self.seating.seat_of(player)
            player.tell(info)
        info.seat = info.starts_in = None
        self._announced = info

    def _broadcast(self, message: Message) -> None:
        data = frame(message)
        for player in self.seating.clients():
            if player.link:
                player.link.send(data)


def stale_turn() -> Refusal:
    return Refusal(Code.STALE_TURN, "You have no open prompt with that `turn` number.")


def _seat_info(seat: Seat) -> SeatInfo:
    player = seat.player
    connected = seat.attended or player.level is not None
    return SeatInfo(player.name, player.bot, connected, seat.ready, player.losses, player.level)
