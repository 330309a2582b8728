"""The host's tables: found by name, made on demand, woken at their deadlines, and closed.

Every change to a table ends in `_on_change`. That is the one place which marks the table for
saving, counts its finished games, queues its search and sets its alarm.

The alarms of all tables are in one heap, so the host needs only one timer. Nearly every move makes
a table's deadline later. Its alarm then stays where it was, and is set again when it rings too
early, so a move costs no work on the heap.

A table at which nobody is connected is kept, since its players may come back. When the host needs
room, it closes the one that would be missed least. That is judged mostly by the time that people
have spent there, which a flood of new tables cannot fake.

Solo tables have a limit of their own and make room only among themselves, so they never cost
friends a table. They are not listed, and `find` does not know them.

Private tables count as any other for the limits. They are not listed either, and only
`find_private` knows them, so no name that a stranger tries can show that one exists.
"""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import count, islice
from typing import TypeVar

from nlk_net.game import Move, Rules
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.limits import MAIN_TABLE, TABLES_PER_PAGE
from nlk_net.protocol.replies import Left, Tables
from nlk_net.sharing import LOOPBACK, FairQueue, least_wanted
from nlk_server.lobby.accounts import KEY, Accounts
from nlk_server.lobby.names import NameBook
from nlk_server.settings import Settings
from nlk_server.table.journal import FinishedGame, Journal
from nlk_server.table.ladder_table import LadderTable
from nlk_server.table.player import Player, Status
from nlk_server.table.records import Private, TableRecord
from nlk_server.table.solo_table import SOLO_NAME, SoloTable
from nlk_server.table.table import Table

T = TypeVar("T", bound=Table)

# For this long an unattended game keeps its name from newcomers, and its room on a full host.
PAUSED_GAME_SECONDS = 600
# This many tables are kept of those that were left between games. Each has a minute anyway, so
# that a restart, which empties every table, costs none.
DESERTED_KEPT = 200
DESERTED_SECONDS = 60
MOST_SOLO_TABLES = 1000
_CLOSED_AT_ONCE = 200  # The limit keeps a sweep short.
_SERIOUS_PLAY_SECONDS = 60


class TableRegistry:
    def __init__(self, settings: Settings, journal: Journal, accounts: Accounts) -> None:
        self.by_name: dict[str, Table] = {}
        self.searches: FairQueue[Table] = FairQueue()  # These tables wait for a search.
        # A table that is made again under its old name must not repeat turn numbers.
        self.turns_used = 0
        # The host sets this, to hear that there may be something to send, store or wait for.
        self.wake: Callable[[], None] = lambda: None
        # The ladder sets this, to take its players back.
        self.on_ladder_game_over: Callable[[LadderTable, float], None] = lambda table, now: None

        self._settings = settings
        self._journal = journal
        self._accounts = accounts
        self._similar: NameBook[Table] = NameBook()
        self._by_source: Counter[str] = Counter()  # It leaves out the solo tables.
        self._solo: dict[SoloTable, None] = {}
        self._unlisted = 0  # It counts the solo and the private tables.
        self._solo_numbers = count(1)
        self._alarms: dict[Table, float] = {}  # Any other entry of a table in the heap is stale.
        self._heap: list[tuple[float, int, Table]] = []
        self._tie_breaker = count()
        self._empty: dict[Table, float] = {}  # Each table with nobody connected has its worth.
        self._to_sweep: dict[Table, None] = {}

    def __len__(self) -> int:
        return len(self.by_name)

    @property
    def deadline(self) -> float:
        return self._heap[0][0] if self._heap else math.inf

    def find(self, name: str) -> Table | None:
        """Return the table with this name or one that looks the same, or None."""
        return self._similar.get(name)

    def find_private(self, key: str) -> Table | None:
        return self.by_name.get(Private("", key).name)

    def of(self, player: Player) -> Table | None:
        return self.by_name[player.table] if player.table else None

    def page(self, offset: int) -> Tables:
        listed = (table for table in self.by_name.values() if _is_listed(table))
        tables = islice(listed, offset, offset + TABLES_PER_PAGE)
        summaries = tuple(table.summary() for table in tables)
        return Tables(summaries, len(self) - self._unlisted, self._settings.ladder)

    @property
    def _with_people(self) -> int:
        """Return the number of tables that count for the host's limit."""
        return len(self) - len(self._solo)

    # The methods below make and close tables.

    def open(
        self, kind: type[T], name: str, size: int | None, rules: Rules, source: str, now: float
    ) -> T:
        """Make a table for this address. Raises `Refusal` if none can be closed to make room."""
        self._make_room(source, now)
        return self._add(kind, name, size, rules, source)

    def open_private(
        self, private: Private, size: int | None, rules: Rules, source: str, now: float
    ) -> Table:
        """Make a private table for this address. Raises `Refusal`, as `open` does."""
        self._make_room(source, now)
        return self._add(Table, private.name, size, rules, source, private)

    def open_solo(self, rules: Rules, source: str, now: float) -> SoloTable:
        """Make a solo table for this address. Raises `Refusal` if there is no room for one."""
        self._make_room_for_solo(source, now)
        candidates = (f"{SOLO_NAME} {number}" for number in self._solo_numbers)
        name = next(name for name in candidates if name not in self.by_name)
        return self._add(SoloTable, name, MIN_PLAYERS, rules, source)

    def configure_main(self, now: float) -> None:
        """Make `main` what the flags say, unless the same flags made it before."""
        table = self.find(MAIN_TABLE)
        if table is None:
            table = self._add(Table, MAIN_TABLE, None, Rules(), LOOPBACK)
        table.configure(self._settings.config, now)

    def restore(
        self,
        records: Mapping[str, TableRecord],
        players: Mapping[str, Player],
        moves: Mapping[str, list[Move]],
        *,
        turns_used: int,
        now: float,
        offset: float,
    ) -> None:
        """Make the stored tables again. `players` are by key, and `moves` by game.

        Raises `ValueError` or `LookupError` if a record is damaged.
        """
        self.turns_used = turns_used
        for name, record in records.items():
            table = self._add(
                _kind_of(record), name, record.size, record.rules, record.source, record.private
            )
            table.restore(record, players, moves, now, offset)
        for player in players.values():
            if player.absent and player.table is not None:
                self.by_name[player.table].seating.restore_absent(player)
        for table in list(self.by_name.values()):
            table.advance(now)

    def close(self, table: Table, now: float, *, play_out: bool = True) -> None:
        """Close a table, and tell its players.

        With `play_out`, bots first finish a game that counts for a lasting account.
        """
        if play_out and any(seat.player.account.startswith(KEY) for seat in table.seating.seats):
            table.play_out(now)
            self._record_results(table, now)
        for player in table.seating.members():
            table.release(player)
            player.tell(Left(table.title, "closed"))
        self._remove_name(table)
        source = table.usage.source
        if isinstance(table, SoloTable):
            del self._solo[table]
        else:
            self._by_source[source] -= 1
            if not self._by_source[source]:
                del self._by_source[source]
        del self._alarms[table]
        table.search = None
        self.searches.discard(source, table)
        self._empty.pop(table, None)
        self._to_sweep.pop(table, None)
        if table.deals.last:
            self._journal.old_games.append(table.deals.last.setup.game)
        if table.name == MAIN_TABLE:
            self.configure_main(now)
        self.wake()

    def _add(
        self,
        kind: type[T],
        name: str,
        size: int | None,
        rules: Rules,
        source: str,
        private: Private | None = None,
    ) -> T:
        table = kind(
            name,
            size,
            rules,
            source=source,
            turns_before=self.turns_used,
            settings=self._settings,
            journal=self._journal,
            on_change=self._on_change,
        )
        table.private = private
        self._add_name(table)
        if isinstance(table, SoloTable):
            self._solo[table] = None
        else:
            self._by_source[source] += 1
        self._alarms[table] = math.inf
        return table

    def _add_name(self, table: Table) -> None:
        self.by_name[table.name] = table
        if _is_listed(table):
            self._similar.add(table.name, table)
        else:
            self._unlisted += 1

    def _remove_name(self, table: Table) -> None:
        del self.by_name[table.name]
        if _is_listed(table):
            self._similar.remove(table.name)
        else:
            self._unlisted -= 1
        self._journal.tables[table.name] = None
        self.turns_used = max(self.turns_used, table.deals.turns_used)

    # The methods below follow the tables' changes, and ring their alarms.

    def tick(self, now: float) -> None:
        while self.deadline <= now:
            when, _, table = heapq.heappop(self._heap)
            if self._alarms.get(table) != when:
                continue
            self._alarms[table] = math.inf
            if table.deadline <= now:
                table.tick(now)
            else:
                # The alarm has rung too early, and this sets it again.
                self._on_change(table, now, moves_only=True)

    def _on_change(self, table: Table, now: float, moves_only: bool) -> None:
        if not moves_only:
            self._record_results(table, now)
            if isinstance(table, LadderTable) and table.is_over:
                self.on_ladder_game_over(table, now)
            clients = list(table.seating.clients())
            if table.usage.ever_joined and not clients:
                self.close(table, now)
                return
            self._journal.tables[table.name] = None
            self._track_use(table, clients, now)
        if table.search and not table.search.queued:
            table.search.queued = True
            self.searches.add(table.usage.source, table)
        if table.deadline < self._alarms[table]:
            self._set_alarm(table)
        self.wake()

    def _record_results(self, table: Table, now: float) -> None:
        for deal, players in table.finished:
            assert deal.game.outcome
            loser = deal.game.outcome.loser
            ladder = isinstance(table, LadderTable)
            solo = isinstance(table, SoloTable)
            if solo:
                self._accounts.add_unrated_game(players, now)
            else:
                self._accounts.add_game(players, loser, now)
            if isinstance(table, LadderTable):
                self._accounts.count_for_ladder(deal.setup.game, players, loser, table.timed_out)
            self._accounts.keep_results(players, table, deal.events)
            self._journal.results.append(FinishedGame(table.name, deal, players, ladder, solo))
        table.finished.clear()

    def _track_use(self, table: Table, clients: list[Player], now: float) -> None:
        """Note whether the table may be closed to make room, and whether the sweep must see it."""
        table.usage.count(sum(1 for player in clients if player.link), now)
        if table.usage.connected or table.name == MAIN_TABLE or isinstance(table, SoloTable):
            self._empty.pop(table, None)
        else:
            self._empty[table] = _worth(table, clients)
        if table.broadcast.held_back or table.ownership.kicks or _keeps_newcomers_waiting(table):
            self._to_sweep[table] = None
        else:
            self._to_sweep.pop(table, None)

    def _set_alarm(self, table: Table) -> None:
        self._alarms[table] = table.deadline
        heapq.heappush(self._heap, (table.deadline, next(self._tie_breaker), table))
        if len(self._heap) > 2 * len(self) + 100:
            self._drop_stale_alarms()

    def _drop_stale_alarms(self) -> None:
        """Remove the stale alarms, which would keep closed tables in memory until they fell due."""
        self._heap = [
            (when, tie_breaker, table)
            for when, tie_breaker, table in self._heap
            if self._alarms.get(table) == when
        ]
        heapq.heapify(self._heap)

    # The methods below clear away the tables that nobody uses.

    def sweep(self, now: float) -> None:
        """Do the work that can wait for a second."""
        # Each step may close a table, or leave it with nothing more to do.
        for table in list(self._to_sweep):
            is_due = table.broadcast.held_back or table.kicks_need_advance(now)
            if table in self._to_sweep and is_due:
                table.advance(now)
            long_unattended = table.unattended_for(PAUSED_GAME_SECONDS, now)
            if table in self._to_sweep and long_unattended and _keeps_newcomers_waiting(table):
                self._move_aside(table, now)
        if len(self._empty) > DESERTED_KEPT:
            self._close_deserted(now)

    def _close_deserted(self, now: float) -> None:
        deserted = [
            table
            for table in self._empty
            if not (table.deal or table.pause.is_on) and now - table.usage.since >= DESERTED_SECONDS
        ]
        unwanted = least_wanted(
            deserted,
            DESERTED_KEPT,
            lambda table: self._worth_now(table, now),
            lambda table: table.usage.source,
        )
        for table in unwanted[:_CLOSED_AT_ONCE]:
            self.close(table, now)

    def _make_room(self, source: str, now: float) -> None:
        """Close an empty table if this address or the host is at its limit. Raises `Refusal`."""
        limits = self._settings.limits
        share = min(limits.per_address, max(1, limits.tables // 2))
        if source != LOOPBACK and self._by_source[source] >= share:
            spare = [table for table in self._empty if table.usage.source == source]
            limit = f"Your address has made its limit of {share} tables."
        elif self._with_people >= limits.tables:
            spare = list(self._empty)
            # Some are spared, unless most tables are empty and so are the trouble.
            if 2 * len(spare) <= limits.tables:
                spare = [table for table in spare if not _is_spared(table, now)]
            limit = f"This host has its limit of {self._with_people} tables."
        else:
            return
        if not spare:
            raise Refusal(Code.TOO_MANY_TABLES, f"{limit} Join one of them, or try later.")
        self.close(min(spare, key=lambda table: self._worth_now(table, now)), now)

    def _make_room_for_solo(self, source: str, now: float) -> None:
        """At a limit, close the solo table that has been unattended longest. Raises `Refusal`."""
        limits = self._settings.limits
        most = min(MOST_SOLO_TABLES, limits.tables)
        own = [table for table in self._solo if table.usage.source == source]
        if source != LOOPBACK and len(own) >= min(limits.per_address, max(1, most // 2)):
            rivals = own
        elif len(self._solo) >= most:
            rivals = list(self._solo)
        else:
            return
        spare = [table for table in rivals if table.unattended]
        if not spare:
            raise Refusal(
                Code.TOO_MANY_TABLES,
                "There is no room for another table against bots. Join a table, or try later.",
            )
        self.close(min(spare, key=lambda table: table.last_seen), now)

    def _worth_now(self, table: Table, now: float) -> float:
        """Return the worth of an empty table, which fades the longer it stays empty."""
        return self._empty[table] / (PAUSED_GAME_SECONDS + now - table.usage.since)

    def _move_aside(self, table: Table, now: float) -> None:
        """Keep an unattended game under another name, and give the newcomers a fresh table."""
        try:
            self._make_room(table.usage.source, now)
        except Refusal:
            return
        newcomers = {
            player: Status.WATCHING if player.watching else Status.QUEUED
            for player in table.seating.unseated
            if player.link
        }
        for player in newcomers:
            table.seating.place(player, Status.NO_TABLE)
        name = table.name
        self._rename_as_paused(table)
        table.advance(now)

        fresh = self._add(
            Table, name, table.seating.size, table.rules, table.usage.source, table.private
        )
        fresh.scoreboard.start(table.scoreboard.match)
        self.configure_main(now)
        for player, status in newcomers.items():
            fresh.seating.place(player, status)
            player.came_after = None
        fresh.usage.ever_joined = True
        fresh.advance(now)

    def _rename_as_paused(self, table: Table) -> None:
        self._remove_name(table)
        stem = table.name if table.private else table.name[:16]
        candidates = (f"{stem} paused {number}" for number in count(1))
        table.name = next(
            name for name in candidates if not self.find(name) and name not in self.by_name
        )
        self._add_name(table)
        for player in table.seating.members():
            player.table = table.name
            self._journal.player_changed(player)


def _is_listed(table: Table) -> bool:
    return not table.private and not isinstance(table, SoloTable)


def _kind_of(record: TableRecord) -> type[Table]:
    if record.ladder:
        return LadderTable
    if record.solo:
        return SoloTable
    return Table


def _worth(table: Table, clients: list[Player]) -> float:
    """Return how much a table would be missed, in seconds of use."""
    worth = table.usage.seconds + sum(1 + player.moves for player in clients)
    if not table.deal:
        worth += 0.5  # Of two tables that are otherwise equal, an abandoned game goes first.
    return worth


def _is_spared(table: Table, now: float) -> bool:
    """Return whether an empty table is paused, or has a serious game that was left just now."""
    if table.pause.is_on:
        return True
    if table.deal is None or now - table.usage.since >= PAUSED_GAME_SECONDS:
        return False
    clients = sum(1 for seat in table.seating.seats if seat.held)
    return clients > 1 or table.usage.seconds >= _SERIOUS_PLAY_SECONDS


def _keeps_newcomers_waiting(table: Table) -> bool:
    if table.deal is None or table.pause.is_on:
        return False
    return table.unattended and bool(table.seating.waiting())
