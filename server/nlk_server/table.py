"""A table: requests and the time go in, messages and a deadline come out.

Each request makes its change and then calls `advance`, which does all that follows by itself:
bots move, clocks run out, seats close up, games start, and everybody hears what changed.
"""

import logging
import math
from collections.abc import Mapping

from nlk_net.game import IllegalMove, Move, Rules
from nlk_net.game.events import Ended
from nlk_net.game.shuffle import digest
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.replies import Error, Said, TableInfo, TableSummary
from nlk_server.audience import Audience, seat_info
from nlk_server.clock import Clock
from nlk_server.deal import Deal
from nlk_server.dealing import Dealing
from nlk_server.journal import Journal
from nlk_server.player import Player
from nlk_server.puzzles import HARD, Puzzle, Puzzles
from nlk_server.seat import Seat
from nlk_server.seating import Seating
from nlk_server.settings import Settings, Shape
from nlk_server.starting import Starter

log = logging.getLogger(__name__)


class Table:
    def __init__(
        self,
        name: str,
        size: int | None,
        rules: Rules,
        settings: Settings,
        journal: Journal,
        puzzles: Puzzles,
    ) -> None:
        self.name = name
        self.rules = rules
        self.shape: Shape | None = None  # the flags that last shaped it
        self.next_shape: Shape | None = None
        self.seating = Seating(size, settings.limits.watchers)
        self.dealing = Dealing(name, settings.seed)
        self.deal: Deal | None = None  # the running game
        self.deadline = math.inf  # when `advance` next has something to do
        self._journal = journal
        self._puzzles = puzzles
        self._puzzle: Puzzle | None = None  # the latest that was set
        self._audience = Audience(self.seating)
        self._starter = Starter(self.seating, has_clock=bool(settings.turn_seconds))
        self._clock = Clock(settings.turn_seconds)
        self._paused = True

    def join(self, player: Player, watch: bool, now: float) -> None:
        self.seating.admit(player, watch)
        player.table, player.watching = self, watch
        last = self.dealing.last
        player.came_after = last.setup.game if last and not self.deal else None
        if watch:
            player.unready()
        self._journal.player_changed(player)
        log.info("%s %s table %s.", player.name, "watches" if watch else "joins", self.name)
        self.catch_up(player, now)

    def catch_up(self, player: Player, now: float) -> None:
        """Tell a player who has just joined or resumed all that the others know."""
        seat = self.seating.seat_of(player)
        if seat is not None:
            self.seating.seats[seat].wake()
        if self._paused and self.deal:
            self._clock.start(now, throw_in=self.deal.offers_throw_in)
        self._audience.newcomer = player
        if deal := self.deal:
            self._announce(now)
            self._replay(deal, player, now)
            if seat == deal.game.to_move:
                self._prompt(deal, now)
        self.advance(now)
        last = self.dealing.last
        if last and not (deal or self.deal) and last.setup.game != player.came_after:
            self._replay(last, player, now)

    def resume(self, player: Player, now: float) -> None:
        if self._paused and not player.watching:
            # What cut everybody off has passed, so the others get their time to come back too.
            for other in self.seating.clients():
                other.away_since = now
        log.info("%s is back at table %s.", player.name, self.name)
        self.catch_up(player, now)

    def drop(self, player: Player, now: float) -> None:
        if player.watching:
            self.seating.set_aside(player)
        log.info("%s dropped out at table %s.", player.name, self.name)
        self.advance(now)

    def leave(self, player: Player, now: float) -> None:
        self.seating.remove(player)
        self.release(player)
        if player.link:
            log.info("%s leaves table %s.", player.name, self.name)
        # A game whose last player has expired is not worth playing out.
        if player.link or any(self.seating.clients()):
            self.advance(now)

    def release(self, player: Player) -> None:
        player.table = None
        player.watching = player.resting = False
        player.unready()
        self._journal.player_changed(player)
        self._journal.tables[self.name] = self

    def wake(self, player: Player, now: float) -> None:
        """The player has done something, so no bot need play for them."""
        number = self.seating.seat_of(player)
        if number is not None and self.seating.seats[number].dozing:
            self.seating.seats[number].wake()
            self._announce(now)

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
        self._starter.reset_countdown()
        self.advance(now)

    def chat(self, player: Player, text: str) -> None:
        self._audience.broadcast(Said(player.name, text, self.seating.seat_of(player)))

    def move(self, player: Player, turn: int, move: Move, now: float) -> None:
        deal = self.deal
        if not deal or turn != deal.turn or self.seating.seat_of(player) != deal.game.to_move:
            self.wake(player, now)
            raise stale_turn()
        seat, legal = self.seating.seats[deal.game.to_move], deal.game.legal_moves
        try:
            self._play(deal, move, now)
        except IllegalMove as error:
            listed = ", ".join(legal)
            raise Refusal(Code.ILLEGAL_MOVE, f"{error} The legal moves are: {listed}.") from None
        # Clients make forced moves themselves, so those are no sign of the player.
        if len(legal) > 1:
            seat.timeouts = 0
        self._play_overdue_moves(now)
        if not self.deal:
            self.advance(now)

    def solved(self, puzzle: Puzzle, move: Move | None, now: float) -> None:
        """A hard bot has thought, or failed to."""
        if puzzle.is_open:
            deal, self._puzzle = puzzle.deal, None
            self._play(deal, move if move in deal.game.legal_moves else deal.quick_move(HARD), now)
            self.advance(now)

    def advance(self, now: float) -> None:
        self._paused = self.seating.paused
        self.deadline = math.inf
        if self.deal:
            self._announce(now)
            if not self._paused:
                self._play_overdue_moves(now)
        while not self.deal and self._prepare(now):
            self._start(now)
            self._play_overdue_moves(now)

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

    def _prepare(self, now: float) -> bool:
        """Between games. Returns whether to deal now."""
        if shape := self.next_shape:
            self.shape, self.next_shape, self.rules = shape, None, shape.rules
            self.seating.reshape(shape)
        self.seating.settle(now)
        due = self._starter.is_due(self.dealing.lineup, now)
        grace_ends = math.inf if self._paused else self.seating.next_grace_end
        self.deadline = min(self._starter.deadline, grace_ends)
        self._announce(now)
        return due

    def _start(self, now: float) -> None:
        if self.dealing.last:
            self._journal.old_games.append(self.dealing.last.setup.game)
        deal = self.deal = self.dealing.deal(self.seating.seats, self.rules)
        for seat in self.seating.seats:
            seat.player.unready()
        self._clock.start(now, throw_in=False)
        self._announce(now)
        self._audience.broadcast(deal.report(deal.events, self._clock.seconds_left(now)))
        self._prompt(deal, now)

    def _play_overdue_moves(self, now: float) -> None:
        while deal := self.deal:
            seat = self.seating.seats[deal.game.to_move]
            self.deadline = min(self._clock.runs_out_at, seat.awaited_until)
            if now < self.deadline:
                return
            if seat.attended:
                self._miss_turn(deal, seat, now)
            elif seat.player.level == HARD and self._may_think(deal, now):
                self.deadline = self._clock.runs_out_at
                return
            self._play(deal, deal.quick_move(seat.player.level), now)

    def _may_think(self, deal: Deal, now: float) -> bool:
        if len(deal.game.legal_moves) == 1 or now >= self._clock.runs_out_at:
            return False
        if not (self._puzzle and self._puzzle.is_open):
            self._puzzle = self._puzzles[self] = Puzzle(self, deal, deal.moves_made)
        return True

    def _miss_turn(self, deal: Deal, seat: Seat, now: float) -> None:
        if not seat.dozing:
            seat.timeouts += 1
            message = "Your time ran out, so the host has moved for you."
            if seat.dozing:
                message += " A bot plays your seat until you act again."
            seat.player.tell(Error(Code.TIMEOUT, message))
        # Showing it during throw-ins would tell who was asked.
        if seat.dozing and not (seat.seen_dozing or deal.offers_throw_in):
            seat.seen_dozing = True
            self._announce(now)

    def _play(self, deal: Deal, move: Move, now: float) -> None:
        events = deal.play(move)
        self._journal.moves.append((deal.setup.game, deal.moves_made, move))
        self._clock.start(now, throw_in=deal.offers_throw_in)
        if events:
            self._audience.broadcast(deal.report(events, self._clock.seconds_left(now)))
        if deal.game.outcome:
            self._finish(deal, deal.game.outcome)
        else:
            self._prompt(deal, now)

    def _prompt(self, deal: Deal, now: float) -> None:
        seat = self.seating.seats[deal.game.to_move]
        if seat.attended and not seat.dozing:
            seat.player.tell(deal.prompt(self._clock.seconds_left(now)))

    def _replay(self, deal: Deal, player: Player, now: float) -> None:
        for message in deal.replay(self._clock.seconds_left(now)):
            player.tell(message)

    def _finish(self, deal: Deal, outcome: Ended) -> None:
        self.deal = None
        self.dealing.secret = deal.setup.next_secret
        for seat in self.seating.seats:
            seat.timeouts, seat.seen_dozing = 0, False
        if outcome.loser is None:
            log.info("Game over at table %s: nobody loses (%s).", self.name, outcome.reason)
        else:
            loser = self.seating.seats[outcome.loser].player
            loser.losses += 1
            self._journal.player_changed(loser)
            log.info("Game over at table %s: %s loses.", self.name, loser.name)

    def _announce(self, now: float) -> None:
        info = TableInfo(
            table=self.name,
            players=tuple(map(seat_info, self.seating.seats)),
            rules=self.rules.options(),
            playing=self.deal is not None,
            commitment=digest(self.dealing.secret),
            size=self.seating.size,
            queue=tuple(player.name for player in self.seating.queue),
            watchers=len(self.seating.watchers),
            seeded=self.deal.setup.seeded if self.deal else self.dealing.seed is not None,
        )
        if self._audience.announce(info, self._starter.starts_at, now):
            self._journal.tables[self.name] = self


def stale_turn() -> Refusal:
    return Refusal(Code.STALE_TURN, "You have no open prompt with that `turn` number.")
