"""A table: requests and the time go in, messages and a deadline come out.

Each request makes its change and then calls `advance`, which does all that follows by itself: bots
move, clocks run out, seats close up, games start, and everybody hears what changed. `advance` ends
in `on_change`, the one exit, where the table is marked for saving and its alarm is set.
"""

import logging
import math
from collections.abc import Callable

from nlk_net.bots.levels import SEARCHING, levels_for, uses_compiled_code
from nlk_net.game import Move, Rules
from nlk_net.game.events import Ended
from nlk_net.game.moves import why_illegal
from nlk_net.game.shuffle import digest
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import frame
from nlk_net.protocol.replies import Error, Said, TableInfo, TableSummary
from nlk_server.settings import Settings, TableConfig
from nlk_server.table.broadcast import Broadcast, seat_info
from nlk_server.table.clock import Clock
from nlk_server.table.countdown import Countdown
from nlk_server.table.deal import Deal, SearchJob
from nlk_server.table.deal_sequence import DealSequence
from nlk_server.table.journal import Journal
from nlk_server.table.ownership import Ownership
from nlk_server.table.player import MOVES_COUNTED, Player, Status
from nlk_server.table.scoreboard import Scoreboard
from nlk_server.table.seating import (
    GRACE_SECONDS,
    LADDER_GRACE_SECONDS,
    TIMEOUTS_TO_DOZE,
    Seat,
    Seating,
)
from nlk_server.table.usage import Usage

log = logging.getLogger(__name__)


class Table:
    def __init__(
        self,
        name: str,
        deals: DealSequence,
        settings: Settings,
        journal: Journal,
        on_change: Callable[["Table", float, bool], None],
    ) -> None:
        self.name = name
        self.rules = Rules()
        self.config: TableConfig | None = None  # from the host's flags, for `main`
        self.next_config: TableConfig | None = None
        self.seating = Seating(None, settings.limits.watchers, levels_for(settings.search))
        self.deals = deals
        self.deal: Deal | None = None  # the running game
        self.deadline = math.inf  # when `advance` next has something to do
        self.search: SearchJob | None = None  # the move that a searching bot owes
        self.finished: list[tuple[Deal, list[Player]]] = []  # for `on_change` to take
        self.ownership = Ownership()
        self.scoreboard = Scoreboard()
        self.usage = Usage()
        self.used = False  # whether anybody has ever joined
        self.ladder = False  # it is for one game of the ladder, and has no owner
        self._settings = settings
        self._journal = journal
        self._on_change = on_change
        self.broadcast = Broadcast(self.seating)
        self.countdown = Countdown(self.seating, has_clock=bool(settings.turn_seconds))
        self._clock = Clock(settings.turn_seconds, settings.throw_in_seconds)
        self.paused_at: float | None = None  # None while it is not paused
        self._judged_at = -math.inf

    @property
    def paused(self) -> bool:
        return self.paused_at is not None

    @property
    def spent(self) -> bool:
        """A ladder's table, after its game."""
        return self.ladder and self.deals.last is not None and not self.deal

    def join_ladder(self) -> None:
        self.ladder = True
        seconds = self._settings.ladder_seconds
        self._clock = Clock(seconds, seconds)

    def put(self, player: Player, status: Status, now: float) -> None:
        """Without a word to anybody; `advance` must follow."""
        self.seating.place(player, status)
        player.table, player.joined_at, self.used = self.name, now, True
        self._journal.player_changed(player)

    def join(self, player: Player, watch: bool, wait: bool, now: float) -> None:
        if self.ownership.kicked.holds(player, now):
            raise Refusal(
                Code.KICKED, "You were removed from this table. Join another, or try later."
            )
        if self.ladder and not (watch or any(s.player is player for s in self.seating.seats)):
            raise Refusal(Code.TABLE_FULL, "That is a game of the ladder. Join the table `ladder`.")
        self.seating.admit(player, watch=watch, wait=wait)
        player.table, player.joined_at, self.used = self.name, now, True
        last = self.deals.last
        player.came_after = last.setup.game if last and not self.deal else None
        if watch:
            player.unready()
        self._journal.player_changed(player)
        log.info("%s %s table %s.", player.name, "watches" if watch else "joins", self.name)
        self._catch_up(player, now)

    def _catch_up(self, player: Player, now: float) -> None:
        """Tell a player who has just joined or resumed all that the others know."""
        self._wake(player)
        if self.paused and self.deal:
            self._clock.start(now, throw_in=self.deal.offers_throw_in)
        self.broadcast.newcomer = player
        if deal := self.deal:
            self._announce(now)
            self._replay(deal, player, now)
            if self.seating.seat_of(player) == deal.game.to_move:
                self._prompt(deal, self._clock.seconds_left(now))
        self.advance(now)
        last = self.deals.last
        if last and not (deal or self.deal) and last.setup.game != player.came_after:
            self._replay(last, player, now)

    def resume(self, player: Player, now: float) -> None:
        if self.paused and not self.seating.paused(in_game=self.deal is not None):
            # Everybody was cut off at once, so the others get a fresh grace period too.
            for other in self.seating.clients():
                other.away_since = now
        log.info("%s is back at table %s.", player.name, self.name)
        self._catch_up(player, now)

    def drop(self, player: Player, now: float) -> None:
        if player.watching:
            self.seating.set_aside(player)
        log.info("%s dropped out at table %s.", player.name, self.name)
        self.advance(now)

    def leave(self, player: Player, now: float) -> None:
        self.release(player)
        if player.link:
            log.info("%s leaves table %s.", player.name, self.name)
        self.advance(now)

    def play_out(self, now: float) -> None:
        """Before the table closes: have bots end its game, so that going away dodges no loss."""
        while deal := self.deal:
            self._play(
                deal, deal.quick_move(self.seating.seats[deal.game.to_move].player.level), now
            )

    def release(self, player: Player) -> None:
        self.seating.place(player, Status.NO_TABLE)
        player.table = None
        player.unready()
        self._journal.player_changed(player)

    def wake(self, player: Player, now: float) -> None:
        """The player has done something, so no bot need play for them."""
        if player.status is Status.DOZING:
            self._wake(player)
            self.advance(now)

    def ready_changed(self, player: Player, now: float) -> None:
        self._wake(player)
        if player.ready and player.status is Status.RESTING:
            player.become(Status.QUEUED)
        self.advance(now)

    def chat(self, player: Player, text: str) -> None:
        self.broadcast.send(Said(player.name, text, self.seating.seat_of(player)))

    def move(self, player: Player, turn: int, move: Move, now: float) -> None:
        deal = self.deal
        seat = self.seating.seats[deal.game.to_move] if deal else None
        if not (deal and seat and seat.player is player and turn == deal.turn) or seat.left:
            self.wake(player, now)
            raise stale_turn()
        legal = deal.game.legal_moves
        if move not in legal:
            why = why_illegal(move, legal, deal.game.view(deal.game.to_move))
            raise Refusal(Code.ILLEGAL_MOVE, f"{why} The legal moves are: {', '.join(legal)}.")
        # Clients make forced moves themselves, so those are no sign of the player.
        if len(legal) > 1:
            seat.timeouts = 0
        if player.moves < MOVES_COUNTED:
            player.moves += 1
            if player.moves in (1, MOVES_COUNTED):
                self._journal.player_changed(player)
        # The engine's own string, which all games share, is the one to keep.
        if not self._play(deal, legal[legal.index(move)], now):
            self._play_overdue_moves(now)
        self.advance(now, moves_only=self.deal is not None)

    def searched(self, job: SearchJob, move: Move | None, now: float) -> None:
        """A hard bot's search has ended, or with None it has failed."""
        if job is self.search:
            deal = job.deal
            self._play(deal, move if move in deal.game.legal_moves else deal.quick_move(None), now)
            self.advance(now)

    def forfeit(self, seat: int, now: float) -> None:
        """End the game at once, with this seat as its loser."""
        assert self.deal
        ended = Ended("forfeit", seat, self.deal.setup.secret, self.deal.next_commitment)
        self.deal.game.outcome = ended
        self.deal.turns_used += len(self.seating.seats)
        self.deal.events.append(ended)
        self.broadcast.send(self.deal.report([ended], None))
        self._finish(self.deal, ended)
        self.advance(now)

    def tick(self, now: float) -> None:
        """Only here does a player's time run out: the host has first read what they sent."""
        self._judged_at = now
        self.advance(now)

    def advance(self, now: float, *, moves_only: bool = False) -> None:
        """`moves_only` says that nothing but the running game has changed, which saves work."""
        if not moves_only:
            if self.seating.paused(in_game=self.deal is not None) != self.paused:
                self.paused_at = None if self.paused else now
            self.deadline = math.inf
            if self.deal:
                self._announce(now)
                if not self.paused:
                    self._play_overdue_moves(now)
            while not (self.deal or self.spent) and self._prepare(now) and self._start(now):
                self._play_overdue_moves(now)
            if self.spent:
                self._announce(now)
        self._on_change(self, now, moves_only)

    def summary(self) -> TableSummary:
        return TableSummary(
            table=self.name,
            names=tuple(seat.player.name for seat in self.seating.seats),
            free=self.seating.free,
            watchers=self.seating.watchers,
            playing=self.deal is not None,
            rules=self.rules.options(),
            size=self.seating.size,
        )

    def _wake(self, player: Player) -> None:
        if (number := self.seating.seat_of(player)) is not None:
            self.seating.seats[number].wake()

    def _prepare(self, now: float) -> bool:
        """Between games. Returns whether to deal now."""
        if config := self.next_config:
            self.config, self.next_config, self.rules = config, None, config.rules
            self.seating.reconfigure(config)
            if config.match != self.scoreboard.match:
                self.scoreboard.start(config.match)
        self.seating.settle(now)
        due = self.countdown.is_due(self.deals.lineup, now)
        grace_ends = math.inf if self.paused else self.seating.next_grace_end
        self.deadline = min(self.countdown.deadline, grace_ends)
        self._announce(now)
        return due

    def _start(self, now: float) -> bool:
        last = self.deals.last
        deal = self.deal = self.deals.deal(self.seating.seats, self.rules)
        if not deal:
            return False
        if self.scoreboard.match_loser:
            self.scoreboard.start(self.scoreboard.match)
        if last:
            self._journal.old_games.append(last.setup.game)
        for seat in self.seating.seats:
            seat.player.unready()
        seconds = self._clock.start(now, throw_in=False)
        self._announce(now)
        self.broadcast.send(deal.report(deal.events, seconds))
        self._prompt(deal, seconds)
        return True

    def _play_overdue_moves(self, now: float) -> None:
        grace = LADDER_GRACE_SECONDS if self.ladder else GRACE_SECONDS
        while deal := self.deal:
            seat = self.seating.seats[deal.game.to_move]
            self.deadline = min(self._clock.runs_out_at, seat.awaited_until(grace))
            if now < self.deadline:
                return
            if seat.attended and not seat.dozing and self._judged_at < self.deadline:
                return
            if seat.attended:
                self._miss_turn(deal, seat, now)
            elif self._ask_for_search(deal, seat.player.level, now):
                return
            self._play(deal, deal.quick_move(seat.player.level), now)

    def _ask_for_search(self, deal: Deal, level: str | None, now: float) -> bool:
        # The expert's first search may have to be compiled. The pool has a limit of its own.
        may_compile = uses_compiled_code(level, self._settings.search)
        deadline = math.inf if may_compile else self._clock.runs_out_at
        if level not in SEARCHING or len(deal.game.legal_moves) == 1 or now >= deadline:
            return False
        self.search, self.deadline = self.search or SearchJob(self.name, deal, level), deadline
        return True

    def _miss_turn(self, deal: Deal, seat: Seat, now: float) -> None:
        if not seat.dozing:
            seat.timeouts += 1
            message = "Your time ran out, so the host has moved for you."
            if seat.timeouts >= TIMEOUTS_TO_DOZE or self.ladder:
                seat.player.become(Status.DOZING)
                message += " A bot plays your seat until you act again."
            seat.player.tell(Error(Code.TIMEOUT, message))
        # Not announced during throw-ins, as that would tell who was asked.
        if seat.dozing and not (seat.seen_dozing or deal.offers_throw_in):
            seat.seen_dozing = True
            self._announce(now)

    def _play(self, deal: Deal, move: Move, now: float) -> bool:
        """Returns whether a client has been asked for the next move."""
        events, self.search = deal.play(move), None
        self._journal.moves.append((deal.setup.game, move))
        seconds = self._clock.start(now, throw_in=deal.offers_throw_in)
        if events:
            self.broadcast.send(deal.report(events, seconds))
        if deal.game.outcome:
            self._finish(deal, deal.game.outcome)
            return False
        return self._prompt(deal, seconds)

    def _prompt(self, deal: Deal, seconds: int | None) -> bool:
        seat = self.seating.seats[deal.game.to_move]
        if not (link := seat.player.link) or seat.left or seat.player.status is Status.DOZING:
            return False
        link.send(frame(deal.prompt(seconds)))
        self.deadline = self._clock.runs_out_at
        return True

    def _replay(self, deal: Deal, player: Player, now: float) -> None:
        for message in deal.history(self._clock.seconds_left(now)):
            player.tell(message)

    def _finish(self, deal: Deal, outcome: Ended) -> None:
        self.deal = None
        self.deals.secret = deal.setup.next_secret
        for seat in self.seating.seats:
            seat.timeouts = 0
            seat.wake()
        players = [seat.player for seat in self.seating.seats]
        self.scoreboard.add_game(players, outcome.loser)
        self.finished.append((deal, players))
        result = f"nobody loses ({outcome.reason})"
        if outcome.loser is not None:
            loser = players[outcome.loser]
            loser.losses += 1
            self._journal.player_changed(loser)
            result = f"{loser.name} loses" + " the game and the match" * bool(
                self.scoreboard.match_loser
            )
        log.info("Game over at table %s: %s. Game %s.", self.name, result, deal.setup.game)

    def _announce(self, now: float) -> None:
        seating, ownership, scoreboard = self.seating, self.ownership, self.scoreboard
        if not self.ladder:
            ownership.pass_on(seating)
        muted = seating.clients() if ownership.muted.since else ()
        info = TableInfo(
            table=self.name,
            players=tuple(map(seat_info, seating.seats)),
            rules=self.rules.options(),
            playing=self.deal is not None,
            commitment=digest(self.deals.secret),
            size=seating.size,
            queue=tuple(player.name for player in seating.queue),
            watchers=seating.watchers,
            seeded=self.deal.setup.seeded if self.deal else self.deals.seed is not None,
            owner=ownership.owner.name if ownership.owner else None,
            locked=ownership.locked,
            no_hints=ownership.no_hints,
            muted=tuple(player.name for player in muted if ownership.muted.holds(player, now)),
            changes=ownership.changes,
            changed_by=ownership.changed_by,
            match=scoreboard.match,
            match_loser=scoreboard.match_loser,
            standings=scoreboard.standings,
            ladder=self.ladder,
        )
        self.broadcast.announce(info, (self.countdown.starts_at, self.countdown.wait_ends_at), now)


def stale_turn() -> Refusal:
    return Refusal(Code.STALE_TURN, "You have no open prompt with that `turn` number.")
