"""A table: requests and the time go in, and messages and a deadline come out.

Each request makes its change and then calls `advance`, which does all that follows by itself: bots
move, clocks run out, seats are given out, games start, and everybody hears what changed. `advance`
ends in `on_change`, the one exit, where the table is marked for saving and its alarm is set.

Two things make a table stand still: the owner's pause, and being unattended, which means that none
of its players is connected. In a match only the people count for that. A move that comes meanwhile
is accepted and held, and is played when the game goes on.

This is the table at which people gather. `LadderTable`, `SoloTable` and `PlannedTable` are its
variants, and each holds all that makes it differ.
"""

import logging
import math
from collections.abc import Callable, Mapping

from nlk_net.bots.levels import SEARCHING, levels_for, uses_compiled_code
from nlk_net.game import Move, Rules
from nlk_net.game.events import Ended
from nlk_net.game.moves import why_illegal
from nlk_net.game.shuffle import digest
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import frame
from nlk_net.protocol.replies import Error, Left, PresentView, RecentChat, TableInfo, TableSummary
from nlk_server.settings import Settings, TableConfig
from nlk_server.table.broadcast import Broadcast
from nlk_server.table.chat_log import ChatLog
from nlk_server.table.clock import Clock, standard_clock
from nlk_server.table.countdown import Countdown
from nlk_server.table.deal import Deal, DealSetup, SearchJob
from nlk_server.table.deal_sequence import DealSequence
from nlk_server.table.journal import Journal
from nlk_server.table.owner_settings import settings_in
from nlk_server.table.ownership import Ownership
from nlk_server.table.pause import Pause
from nlk_server.table.people import awaited_names, deciders
from nlk_server.table.player import MOVES_COUNTED, Player, Status
from nlk_server.table.records import Private, TableRecord
from nlk_server.table.scoreboard import Scoreboard
from nlk_server.table.seating import GRACE_SECONDS, Seat, Seating
from nlk_server.table.usage import Usage

log = logging.getLogger(__name__)

# After a table has been unattended for this long, those at its door have nobody left to ask.
UNANSWERED_SECONDS = 120


class Table:
    """A table, with its players, its clocks and its games.

    `on_change` is called with the table, the time, and `advance`'s `moves_only`.
    """

    grace_seconds = GRACE_SECONDS  # A game waits this long for a player who has dropped out.
    timeouts_to_doze = 2

    def __init__(
        self,
        name: str,
        size: int | None,
        rules: Rules,
        *,
        source: str,
        turns_before: int,
        settings: Settings,
        journal: Journal,
        on_change: Callable[["Table", float, bool], None],
    ) -> None:
        self.name = name
        self.private: Private | None = None
        self.rules = rules
        self.seating = Seating(size, settings.limits.watchers, levels_for(settings.search))
        self.deals = DealSequence(name, settings.seed, turns_before)
        self.ownership = Ownership()
        self.scoreboard = Scoreboard()
        self.chat_log = ChatLog()
        self.usage = Usage(source)
        self.countdown = Countdown(self.seating, has_clock=bool(settings.turn_seconds))
        self.pause = Pause()
        self.broadcast = Broadcast(self.seating, self.countdown, self.pause)

        self.deal: Deal | None = None  # It is None between games.
        self.deadline = math.inf  # `advance` next has something to do at this time.
        self.unattended_since: float | None = None
        self.stands_still = False  # It is paused or unattended, as of the last `advance`.
        self.held_move: Move | None = None  # It answers the open prompt, which it has closed.
        self.search: SearchJob | None = None  # The game is waiting for this search.
        self.finished: list[tuple[Deal, list[Player]]] = []  # `on_change` takes these games.

        self._config: TableConfig | None = None  # Only `main` has one, from the host's flags.
        self._next_config: TableConfig | None = None
        self._clock = self._make_clock(settings)
        self._last_tick = -math.inf
        self._settings = settings
        self._journal = journal
        self._on_change = on_change

    @property
    def title(self) -> str:
        """Return what clients call the table."""
        return self.private.title if self.private else self.name

    @property
    def unattended(self) -> bool:
        return self.unattended_since is not None

    def unattended_for(self, seconds: float, now: float) -> bool:
        """Return whether the table has been unattended for this long, not counting a pause."""
        if self.unattended_since is None:
            return False
        return self.pause.table_time(now) - self.unattended_since >= seconds

    # The methods below let players come and go.

    def join(self, player: Player, watch: bool, wait: bool, now: float) -> None:
        """Give a player a place or stop them at the door, and tell them how things stand.

        Raises `Refusal` if the player may not join, or there is no room.
        """
        if self.ownership.kicks.barred.blocks(player, now):
            raise still_kicked()
        if self._must_ask_owner(player, now):
            self.seating.stop_at_door(player, watch=watch, wait=wait)
            player.table = self.name
            log.info("%s waits at the door of table %s.", player.name, self.name)
            self._catch_up(player, now)
            return
        self._admit(player, watch=watch, wait=wait)
        self._welcome(player, now)

    def let_in(self, player: Player, now: float) -> None:
        """Give a place to somebody at the door. If the seats have filled up, they queue for one."""
        self.ownership.kicks.vouch_for(player.account)
        try:
            self._admit(player, watch=self.seating.door[player], wait=True)
        except Refusal as refusal:
            player.tell(Left(self.title, "closed"))
            player.tell(Error(refusal.code, refusal.message))
            self.leave(player, now)
            return
        self._welcome(player, now)

    def kicks_need_advance(self, now: float) -> bool:
        """Return whether time alone has ended a kick, or somebody's wait at the door."""
        return self.ownership.kicks.next_end <= now or self._next_to_let_in(now) is not None

    def _must_ask_owner(self, player: Player, now: float) -> bool:
        if self.unattended_for(UNANSWERED_SECONDS, now):
            return False
        return self.ownership.kicks.stops_at_door(player, self.ownership.owner, now)

    def _next_to_let_in(self, now: float) -> Player | None:
        for player in self.seating.door:
            if not self._must_ask_owner(player, now):
                return player
        return None

    def _welcome(self, player: Player, now: float) -> None:
        """Go on after a player has got a place."""
        self._note_arrival(player, now)
        last = self.deals.last
        player.came_after = last.setup.game if last and not self.deal else None
        if player.watching:
            player.unready()
        verb = "watches" if player.watching else "joins"
        log.info("%s %s table %s.", player.name, verb, self.name)
        self._catch_up(player, now)

    def resume(self, player: Player, now: float) -> None:
        if self.unattended and not self._nobody_attends():
            # Everybody was cut off at once, so the others get a fresh grace period too.
            for other in self.seating.clients():
                other.away_since = now
        log.info("%s is back at table %s.", player.name, self.name)
        self._catch_up(player, now)
        if not player.at_door and (lines := self.chat_log.lines_for(player)):
            player.tell(RecentChat(lines))

    def drop(self, player: Player, now: float) -> None:
        """Go on after a player's connection has ended."""
        if player.at_door:
            self.release(player)
        elif player.watching:
            self.seating.mark_absent(player)
        log.info("%s dropped out at table %s.", player.name, self.name)
        self.advance(now)

    def leave(self, player: Player, now: float) -> None:
        self.release(player)
        if player.link:
            log.info("%s leaves table %s.", player.name, self.name)
        self.advance(now)

    def release(self, player: Player) -> None:
        """Take a player off the table, and tell nobody. `advance` or the closing must follow."""
        self.seating.place(player, Status.NO_TABLE)
        player.table = None
        player.unready()
        self._journal.player_changed(player)

    def _admit(self, player: Player, *, watch: bool, wait: bool) -> None:
        self.seating.admit(player, watch=watch, wait=wait)

    def _note_arrival(self, player: Player, now: float) -> None:
        player.table = self.name
        player.joined_at = now
        player.lines_before_joining = self.chat_log.lines_said
        player.last_line = None
        self.usage.ever_joined = True
        self._journal.player_changed(player)

    def _catch_up(self, player: Player, now: float) -> None:
        """Tell a player who has just joined or resumed all that the others know."""
        self._wake_seat(player)
        self.broadcast.add_newcomer(player)
        if player.at_door:
            self.advance(now)
            return
        if deal := self.deal:
            if self.unattended:
                self._clock.start(self.pause.table_time(now), throw_in=deal.offers_throw_in)
            self._announce(now)
            self._replay(deal, player, now)
            if self.seating.seat_of(player) == deal.game.to_move and self.held_move is None:
                self._prompt(deal, self._seconds_left(now))
            self.advance(now)
            return
        self.advance(now)
        # They may have been away when their game ended.
        last = self.deals.last
        if last and not self.deal and last.setup.game != player.came_after:
            self._replay(last, player, now)

    def _replay(self, deal: Deal, player: Player, now: float) -> None:
        for message in deal.history(self._seat_in_game(player), self._seconds_left(now)):
            player.tell(message)
            if player.link:
                player.link.free_views += 1

    def _seat_in_game(self, player: Player) -> int | None:
        """Return the player's seat in the running game, or else in the last one."""
        if self.deal:
            return self.seating.seat_of(player)
        if player.watching:
            return None
        return self.deals.seat_in_last_game(player)

    def view_for(self, player: Player, now: float) -> PresentView:
        """Return the running game, or else the last one if the player was here for it."""
        deal = self.deals.last
        if deal is None or deal.setup.game == player.came_after or player.at_door:
            return PresentView()
        return deal.present_view(self._seat_in_game(player), self._seconds_left(now))

    def _seconds_left(self, now: float) -> int | None:
        return self._clock.seconds_left(self.pause.table_time(now))

    # The methods below serve what the players do.

    def wake(self, player: Player, now: float) -> None:
        """Note that the player has done something, so that no bot need play for them."""
        if player.status is Status.DOZING:
            self._wake_seat(player)
            self.advance(now)

    def ready_changed(self, player: Player, now: float) -> None:
        self._wake_seat(player)
        if player.ready and player.status is Status.RESTING:
            player.become(Status.QUEUED)
        self.advance(now)

    def chat(self, player: Player, text: str, now: float) -> None:
        speakers = self.seating.speakers()
        self.broadcast.send(self.chat_log.add(player, text, self.seating.seat_of(player)))
        if self.seating.speakers() != speakers:
            self.advance(now)

    def move(self, player: Player, turn: int, move: Move, now: float) -> None:
        """Take a player's move.

        Raises `Refusal` unless it is a legal answer to their open prompt.
        """
        deal = self.deal
        if deal is None:
            raise stale_turn()
        seat = self.seating.seats[deal.game.to_move]
        if seat.player is not player or seat.left or turn != deal.turn or self.held_move:
            self.wake(player, now)
            raise stale_turn()
        legal = deal.game.legal_moves
        if move not in legal:
            why = why_illegal(move, legal, deal.game.view(deal.game.to_move))
            raise Refusal(Code.ILLEGAL_MOVE, f"{why} The legal moves are: {', '.join(legal)}.")
        # Clients make forced moves themselves, so those are no sign that the player is there.
        if len(legal) > 1:
            seat.timeouts = 0
        player.last_moved_in = deal.setup.game
        if deal.stood_in and deal.stood_in.pop(deal.game.to_move, None) is not None:
            self._journal.tables[self.name] = None
        if player.moves < MOVES_COUNTED:
            player.moves += 1
            if player.moves in (1, MOVES_COUNTED):
                self._journal.player_changed(player)
        # Keeping the engine's own string saves memory, since all games share it.
        move = legal[legal.index(move)]
        if self.stands_still:
            self.held_move = move
            self.advance(now)
            return
        prompted = self._play(deal, move, now)
        if not prompted:
            self._play_overdue_moves(now)
        self.advance(now, moves_only=self.deal is not None)

    def searched(self, job: SearchJob, move: Move | None, now: float) -> None:
        """Play the move that a search has found. If the search failed, `move` is None."""
        if job is not self.search:
            return
        if move is None or move not in job.deal.game.legal_moves:
            move = job.deal.quick_move(None)
        self.held_move = move  # `advance` plays it, unless the table stands still.
        self.advance(now)

    def begin_pause(self, by: str, seconds: int, now: float) -> None:
        """Stop the table's clocks. `advance` must follow."""
        log.info("%s pauses table %s for %d s.", by, self.name, seconds)
        self.pause.begin(by, seconds, now)
        self.countdown.pause()

    def end_pause(self, now: float) -> None:
        """Let the table's clocks run on from where they stood. `advance` must follow."""
        if not self.pause.is_on:
            return
        log.info("The pause at table %s is over.", self.name)
        seconds = self.pause.end(now)
        self._clock.put_off(seconds)
        self.countdown.put_off(seconds)
        self.seating.put_off_grace(seconds, now)
        self.usage.put_off(seconds, now)
        if self.unattended_since is not None:
            self.unattended_since = min(now, self.unattended_since + seconds)

    def _wake_seat(self, player: Player) -> None:
        number = self.seating.seat_of(player)
        if number is not None:
            self.seating.seats[number].wake()

    # The methods below do what the table does by itself.

    def configure(self, config: TableConfig, now: float) -> None:
        """Follow the host's flags from the next game on, unless they are the same as before."""
        if config != self._config:
            self._next_config = config
            self.advance(now)

    def tick(self, now: float) -> None:
        """Advance the table at its deadline.

        Only here does a player's time run out, after the host has read what they sent.
        """
        self._last_tick = now
        self.advance(now)

    def advance(self, now: float, *, moves_only: bool = False) -> None:
        """Do all that follows from a change or from the time, and then call `on_change`.

        `moves_only` says that nothing but the running game has changed, which saves work.
        """
        if not moves_only:
            if self.pause.is_on and (now >= self.pause.ends_at or self._pause_is_abandoned()):
                self.end_pause(now)
            self.ownership.kicks.expire(now)
            self._note_attendance(now)
            self.deadline = self.pause.ends_at
            if self.deal:
                self._announce(now)
                if not self.stands_still:
                    self._play_held_move(now)
                    self._play_overdue_moves(now)
                    if not self.deal:
                        self._note_attendance(now)  # Between games the queue counts too.
            while not self.deal and self._prepare(now):
                self._start(now)
                self._play_overdue_moves(now)
            if player := self._next_to_let_in(now):
                self.let_in(player, now)  # It advances the table again, and so takes the exit.
                return
        self._on_change(self, now, moves_only)

    def play_out(self, now: float) -> None:
        """Have bots finish the game before the table closes, so that going away avoids no loss."""
        self._play_held_move(now)
        while deal := self.deal:
            self._play_for(self.seating.seats[deal.game.to_move], deal, now)

    def _pause_is_abandoned(self) -> bool:
        """Return whether whoever paused has left, and no person is there to end the pause."""
        if self.seating.people():
            return False
        return all(player.name != self.pause.by for player in self.seating.seated_clients())

    def _note_attendance(self, now: float) -> None:
        if not self._nobody_attends():
            self.unattended_since = None
        elif self.unattended_since is None:
            self.unattended_since = now
        self.stands_still = self.unattended_since is not None or self.pause.is_on

    def _nobody_attends(self) -> bool:
        """Return whether the table has players, and none of those who count is connected."""
        if self.scoreboard.match is None:
            for seat in self.seating.seats:
                if seat.attended:
                    return False  # This is the usual case, and it is worth a short cut.
        players = self.seating.seated_clients()
        # The queue counts only between games, so that a stranger cannot make a game go on.
        if self.deal is None:
            players += self.seating.queue
        if self.scoreboard.match is not None:
            people = [player for player in players if not player.bot]
            if people and (self.deal or self.scoreboard.people_among(people)):
                players = people
        return bool(players) and not any(player.link for player in players)

    def _people_agree(self) -> bool:
        """Return whether the table's people, if it has any, want the next game."""
        owner = self.ownership.owner
        if self.countdown.start_was_asked and owner and owner.ready and not owner.bot:
            return True
        people = deciders(self.seating, self.scoreboard)
        return not people or any(player.ready for player in people)

    def _play_held_move(self, now: float) -> None:
        if self.deal and (move := self.held_move):
            self.held_move = None
            self._play(self.deal, move, now)

    def _make_clock(self, settings: Settings) -> Clock:
        return standard_clock(settings.turn_seconds)

    def _prepare(self, now: float) -> bool:
        """Do what is done between games, and return whether to deal now."""
        if config := self._next_config:
            self._config = config
            self._next_config = None
            self.rules = config.rules
            self.seating.reconfigure(config)
            if config.match != self.scoreboard.match:
                self.scoreboard.start(config.match)
        if self.pause.is_on:
            self.seating.settle(replace_the_away=False)
            self._announce(now)
            return False
        if not self.unattended:
            self.seating.end_grace_periods(now)
        self.seating.settle()
        due = self.countdown.is_due(self.deals.lineup, now, people_agree=self._people_agree())
        self.deadline = self.countdown.deadline
        if not self.unattended:
            self.deadline = min(self.deadline, self.seating.next_grace_end)
        self._announce(now)
        return due

    def _next_setup(self) -> DealSetup:
        return self.deals.next_setup(self.seating.seats, self.rules)

    def _start(self, now: float) -> None:
        if self.deals.last:
            self._journal.old_games.append(self.deals.last.setup.game)
        deal = self.deals.begin(self._next_setup(), self.seating.seats)
        self.deal = deal
        self.scoreboard.begin_game([seat.player for seat in self.seating.seats])
        for seat in self.seating.seats:
            seat.player.unready()
        seconds = self._clock.start(now, throw_in=False)
        self._announce(now)
        self.broadcast.send_events(deal.report(deal.events, seconds))
        self._prompt(deal, seconds)

    def _play_overdue_moves(self, now: float) -> None:
        """Move for house bots and for players who are out of time, until the game must wait."""
        while deal := self.deal:
            seat = self.seating.seats[deal.game.to_move]
            self.deadline = min(self._clock.runs_out_at, seat.awaited_until(self.grace_seconds))
            if now < self.deadline:
                return
            if seat.attended:
                if not seat.dozing and self._last_tick < self.deadline:
                    return  # Their move may have come and not have been read yet.
                self._miss_turn(deal, seat, now)
            elif self._wait_for_search(deal, seat.player.level, now):
                return
            self._play_for(seat, deal, now)

    def _play_for(self, seat: Seat, deal: Deal, now: float) -> None:
        """Make a quick move for a house bot, or in place of a client."""
        level = seat.player.level
        if level is None and deal.game.to_move not in deal.stood_in:
            deal.stood_in[deal.game.to_move] = len(deal.events)
            self._journal.tables[self.name] = None
        self._play(deal, deal.quick_move(level), now)

    def _wait_for_search(self, deal: Deal, level: str | None, now: float) -> bool:
        """Ask for a search if this move needs one, and return whether the game waits for it."""
        if level not in SEARCHING or len(deal.game.legal_moves) == 1:
            return False
        # The expert's first search may have to be compiled. The pool has a limit of its own.
        may_compile = uses_compiled_code(level, self._settings.search)
        deadline = math.inf if may_compile else self._clock.runs_out_at
        if now >= deadline:
            return False
        if self.search is None:
            self.search = SearchJob(self.name, deal, level)
        self.deadline = deadline
        return True

    def _miss_turn(self, deal: Deal, seat: Seat, now: float) -> None:
        if not seat.dozing:
            seat.timeouts += 1
            message = "Your time ran out, so the host has moved for you."
            if seat.timeouts >= self.timeouts_to_doze:
                seat.player.become(Status.DOZING)
                message += " A bot plays your seat until you act again."
            seat.player.tell(Error(Code.TIMEOUT, message))
        # It is not announced during throw-ins, as that would tell who was asked.
        if seat.dozing and not seat.seen_dozing and not deal.offers_throw_in:
            seat.seen_dozing = True
            self._announce(now)

    def _play(self, deal: Deal, move: Move, now: float) -> bool:
        """Play a move and tell everybody. Return whether a client was asked for the next one."""
        events = deal.play(move)
        self.search = None
        self._journal.moves.append((deal.setup.game, move))
        seconds = self._clock.start(now, throw_in=deal.offers_throw_in)
        if deal.game.outcome:
            self.broadcast.send_events(deal.report(events, seconds))
            self._finish(deal, deal.game.outcome)
            return False
        if events:
            self.broadcast.send_move(deal.report(events, seconds), now)
        return self._prompt(deal, seconds)

    def _prompt(self, deal: Deal, seconds: int | None) -> bool:
        """Ask the player who is to move, if they are there. Return whether they were asked."""
        seat = self.seating.seats[deal.game.to_move]
        link = seat.player.link
        if link is None or seat.left or seat.player.status is Status.DOZING:
            return False
        link.send(frame(deal.prompt(seconds)))
        self.deadline = self._clock.runs_out_at
        return True

    def _finish(self, deal: Deal, outcome: Ended) -> None:
        self.deal = None
        self.deals.secret = deal.setup.next_secret
        for seat in self.seating.seats:
            seat.timeouts = 0
            seat.wake()
        players = [seat.player for seat in self.seating.seats]
        self.scoreboard.add_game(players, outcome.loser)
        self.finished.append((deal, players))
        if outcome.loser is None:
            result = f"nobody loses ({outcome.reason})"
        else:
            loser = players[outcome.loser]
            self._count_loss(loser)
            result = f"{loser.name} loses"
            if self.scoreboard.match_loser:
                result += " the game and the match"
        log.info("Game over at table %s: %s. Game %s.", self.name, result, deal.setup.game)

    def _count_loss(self, loser: Player) -> None:
        loser.losses += 1
        self._journal.player_changed(loser)

    # The methods below describe the table to its clients and to the store.

    def summary(self) -> TableSummary:
        return TableSummary(
            table=self.title,
            names=tuple(seat.player.name for seat in self.seating.seats),
            free=self.seating.free,
            watchers=self.seating.watchers,
            playing=self.deal is not None,
            rules=self.rules.options(),
            size=self.seating.size,
            ready=sum(1 for player in self.seating.people() if player.ready),
        )

    def _announce(self, now: float) -> None:
        self.ownership.choose_owner(self.seating)
        self.broadcast.announce(self._info(now), now)

    def _info(self, now: float) -> TableInfo:
        seating, ownership, scoreboard = self.seating, self.ownership, self.scoreboard
        return TableInfo(
            table=self.title,
            players=tuple(map(Seat.info, seating.seats)),
            rules=self.rules.options(),
            playing=self.deal is not None,
            commitment=digest(self.deals.secret),
            size=seating.size,
            queue=tuple(player.name for player in seating.queue),
            watchers=seating.watchers,
            seeded=self.deal.setup.seeded if self.deal else self.deals.seed is not None,
            owner=ownership.owner.name if ownership.owner else None,
            muted=ownership.muted_names(seating, now),
            changes=ownership.changes,
            changed_by=ownership.changed_by,
            match=scoreboard.match,
            match_loser=scoreboard.match_loser,
            standings=scoreboard.standings,
            paused_by=self.pause.by,
            awaited=() if self.deal else awaited_names(seating, scoreboard),
            kicked=ownership.kicks.entries(),
            at_door=tuple(player.name for player in seating.door),
            speakers=seating.speakers(),
            key=self.private.key if self.private else None,
            **settings_in(ownership.settings),
        )

    def to_record(self, offset: float) -> TableRecord:
        """Return the table as it is stored. `offset` is the store's time minus the host's."""
        seating, deals, ownership = self.seating, self.deals, self.ownership
        return TableRecord(
            size=seating.size,
            rules=self.rules,
            shape=self._config,
            seats=[seat.to_record() for seat in seating.seats],
            bench=[Seat(bot).to_record() for bot in seating.bench],
            queue=[player.key for player in seating.queue],
            resting=[player.key for player in seating.queue if player.status is Status.RESTING],
            secret=deals.secret,
            seed_hash=deals.seed_hash,
            game=deals.last.setup if deals.last else None,
            lineup=deals.lineup_numbers(seating.seats),
            source=self.usage.source,
            seconds_used=self.usage.seconds,
            owner=ownership.owner.key if ownership.owner else None,
            kicked=ownership.kicks.barred.to_record(offset),
            kicks=ownership.kicks.to_records(offset),
            muted=ownership.muted.to_record(offset),
            changes=ownership.changes,
            changed_by=ownership.changed_by,
            match=self.scoreboard.match,
            match_loser=self.scoreboard.match_loser,
            scores=self.scoreboard.by_player,
            pause=self.pause.to_record(offset),
            held_move=self.held_move,
            private=self.private,
            stood_in=deals.last.stood_in if deals.last else {},
            **settings_in(ownership.settings),
        )

    def restore(
        self,
        record: TableRecord,
        players: Mapping[str, Player],
        moves: Mapping[str, list[Move]],
        now: float,
        offset: float,
    ) -> None:
        """Fill a new table from its record. `players` are by key, and `moves` by game.

        `advance` must follow. Raises `ValueError` or `LookupError` if the record is damaged.
        """
        self._config = record.shape
        self.usage.restore(record, now)
        self.ownership.restore(record, players, offset)
        self.scoreboard.restore(record)
        self.seating.restore(self.name, record, players)
        self.deal = self.deals.restore(record, self.seating.seats, moves)
        self.pause.restore(record.pause, now, offset)
        if record.held_move is not None:
            if self.deal is None or record.held_move not in self.deal.game.legal_moves:
                raise ValueError("a move that waits is not legal")
            self.held_move = record.held_move


def still_kicked() -> Refusal:
    return Refusal(Code.KICKED, "You were removed from this table. Join another, or try later.")


def stale_turn() -> Refusal:
    return Refusal(Code.STALE_TURN, "You have no open prompt with that `turn` number.")
