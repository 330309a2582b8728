"""The host's tables: found by name, made on demand, woken at their deadlines, and closed."""

import heapq
import math
from collections import Counter
from collections.abc import Callable
from itertools import count, islice

from nlk_net.game import Rules
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.limits import MAIN_TABLE, TABLES_PER_PAGE
from nlk_net.protocol.replies import Left, Tables
from nlk_net.sharing import LOOPBACK, FairQueue, least_wanted
from nlk_server.lobby.accounts import KEY, Accounts
from nlk_server.lobby.names import NameBook
from nlk_server.settings import Settings
from nlk_server.table.deal_sequence import DealSequence
from nlk_server.table.journal import Journal
from nlk_server.table.player import Player, Status
from nlk_server.table.table import Table

# For this long a paused game keeps its name from newcomers, and its room on a full host.
PAUSED_GAME_SECONDS = 600
# Of the tables left between games, how many are kept. Each has a minute anyway, so that a restart,
# which pauses every table, costs none.
DESERTED_KEPT = 200
DESERTED_SECONDS = 60
_CLOSED_AT_ONCE = 200  # so that a sweep is short


class TableRegistry:
    def __init__(self, settings: Settings, journal: Journal, accounts: Accounts) -> None:
        self._accounts = accounts
        self._settings = settings
        self._journal = journal
        self.wake: Callable[[], None] = lambda: None  # the host's: there may be work for it
        self.ladder_game_over: Callable[[Table, float], None] = lambda *_: None
        self.deals_for: Callable[[str, str | None], DealSequence] = DealSequence
        self.searches: FairQueue[Table] = FairQueue()
        self.by_name: dict[str, Table] = {}
        self._similar: NameBook[Table] = NameBook()
        self._by_source: Counter[str] = Counter()
        self._alarms: dict[Table, float] = {}  # each table's entry in the heap
        self._heap: list[tuple[float, int, Table]] = []
        self._tie_breaker = count()
        self._empty: dict[Table, float] = {}  # those with nobody connected, and their worth
        self._to_sweep: dict[Table, None] = {}
        # A table made again under its old name must not repeat turn numbers.
        self.turns_used = 0

    def __len__(self) -> int:
        return len(self.by_name)

    @property
    def deadline(self) -> float:
        return self._heap[0][0] if self._heap else math.inf

    def find(self, name: str) -> Table | None:
        return self._similar.get(name)

    def of(self, player: Player) -> Table | None:
        return self.by_name[player.table] if player.table else None

    def open(self, name: str, size: int | None, rules: Rules, source: str, now: float) -> Table:
        """Raises `Refusal` if no table can be closed to make room."""
        self._make_room(source, now)
        return self.add(name, size, rules, source)

    def add(self, name: str, size: int | None, rules: Rules, source: str = LOOPBACK) -> Table:
        deals = self.deals_for(name, self._settings.seed)
        table = Table(name, deals, self._settings, self._journal, self._on_change)
        table.seating.size, table.rules, table.usage.source = size, rules, source
        deals.turns_before = self.turns_used
        self._add_name(table)
        self._by_source[source] += 1
        self._alarms[table] = math.inf
        return table

    def configure_main(self, now: float) -> None:
        """Make `main` what the flags say, unless the same flags made it before."""
        table = self.find(MAIN_TABLE) or self.add(MAIN_TABLE, None, Rules())
        if table.config != self._settings.config:
            table.next_config = self._settings.config
            table.advance(now)

    def page(self, offset: int) -> Tables:
        tables = islice(self.by_name.values(), offset, offset + TABLES_PER_PAGE)
        return Tables(tuple(table.summary() for table in tables), len(self))

    def tick(self, now: float) -> None:
        while self.deadline <= now:
            when, _, table = heapq.heappop(self._heap)
            if self._alarms.get(table) == when:
                self._alarms[table] = math.inf
                if table.deadline <= now:
                    table.tick(now)
                else:
                    self._on_change(table, now, moves_only=True)

    def sweep(self, now: float) -> None:
        """The work that can wait for a second."""
        for table in list(self._to_sweep):
            if table in self._to_sweep and table.broadcast.owed:
                table.advance(now)
            long_paused = (
                table.paused_at is not None and now - table.paused_at >= PAUSED_GAME_SECONDS
            )
            if table in self._to_sweep and long_paused and _keeps_newcomers_waiting(table):
                self._move_aside(table, now)
        if len(self._empty) > DESERTED_KEPT:
            deserted = [
                t for t in self._empty if not t.deal and now - t.usage.since >= DESERTED_SECONDS
            ]
            for table in self._least_wanted(deserted, DESERTED_KEPT, now)[:_CLOSED_AT_ONCE]:
                self.close(table, now)

    def close(self, table: Table, now: float, *, play_out: bool = True) -> None:
        """A game that counts for a lasting account is played out first."""
        if play_out and any(seat.player.account.startswith(KEY) for seat in table.seating.seats):
            table.play_out(now)
            self._record_results(table, now)
        for player in [*table.seating.clients(), *table.seating.absent]:
            table.release(player)
            player.tell(Left(table.name, "closed"))
        self._remove_name(table)
        self._by_source[table.usage.source] -= 1
        if not self._by_source[table.usage.source]:
            del self._by_source[table.usage.source]
        del self._alarms[table]
        table.search = None
        self.searches.discard(table.usage.source, table)
        self._empty.pop(table, None)
        self._to_sweep.pop(table, None)
        if table.deals.last:
            self._journal.old_games.append(table.deals.last.setup.game)
        if table.name == MAIN_TABLE:
            self.configure_main(now)
        self.wake()

    def _on_change(self, table: Table, now: float, moves_only: bool) -> None:
        """Every change to a table ends here."""
        if not moves_only:
            self._record_results(table, now)
            if table.spent:
                self.ladder_game_over(table, now)
            clients = list(table.seating.clients())
            if table.used and not clients:
                self.close(table, now)
                return
            self._journal.tables[table.name] = None
            table.usage.count(sum(player.link is not None for player in clients), now)
            if table.usage.connected or table.name == MAIN_TABLE:
                self._empty.pop(table, None)
            else:
                self._empty[table] = _worth(table, clients)
            if table.broadcast.owed or _keeps_newcomers_waiting(table):
                self._to_sweep[table] = None
            else:
                self._to_sweep.pop(table, None)
        if table.search and not table.search.queued:
            table.search.queued = True
            self.searches.add(table.usage.source, table)
        # A deadline that moved later keeps its early alarm, so that a move costs no heap work.
        if table.deadline < self._alarms[table]:
            self._alarms[table] = table.deadline
            heapq.heappush(self._heap, (table.deadline, next(self._tie_breaker), table))
            if len(self._heap) > 2 * len(self) + 100:
                self._drop_stale_alarms()
        self.wake()

    def _record_results(self, table: Table, now: float) -> None:
        for deal, players in table.finished:
            assert deal.game.outcome
            self._accounts.add_game(players, deal.game.outcome.loser, now, ladder=table.ladder)
            self._journal.results.append((table.name, deal))
        table.finished.clear()

    def _drop_stale_alarms(self) -> None:
        """They would keep closed tables in memory until they fell due."""
        self._heap = [alarm for alarm in self._heap if self._alarms.get(alarm[2]) == alarm[0]]
        heapq.heapify(self._heap)

    def _add_name(self, table: Table) -> None:
        self.by_name[table.name] = table
        self._similar.add(table.name, table)

    def _remove_name(self, table: Table) -> None:
        del self.by_name[table.name]
        self._similar.remove(table.name)
        self._journal.tables[table.name] = None
        self.turns_used = max(self.turns_used, table.deals.turns_used)

    def _make_room(self, source: str, now: float) -> None:
        limits = self._settings.limits
        share = min(limits.per_address, max(1, limits.tables // 2))
        if source != LOOPBACK and self._by_source[source] >= share:
            spare = [table for table in self._empty if table.usage.source == source]
            limit = f"Your address has made its limit of {share} tables."
        elif len(self) >= limits.tables:
            spare = list(self._empty)
            # Unless most tables are empty, in which case those are the trouble.
            if 2 * len(spare) <= limits.tables:
                spare = [table for table in spare if not _is_fresh_game(table, now)]
            limit = f"This host has its limit of {len(self)} tables."
        else:
            return
        if not spare:
            raise Refusal(Code.TOO_MANY_TABLES, f"{limit} Join one of them, or try later.")
        self.close(min(spare, key=lambda table: self._worth_now(table, now)), now)

    def _worth_now(self, table: Table, now: float) -> float:
        return self._empty[table] / (PAUSED_GAME_SECONDS + now - table.usage.since)

    def _least_wanted(self, tables: list[Table], keep: int, now: float) -> list[Table]:
        return least_wanted(
            tables, keep, lambda t: self._worth_now(t, now), lambda t: t.usage.source
        )

    def _move_aside(self, table: Table, now: float) -> None:
        """The paused game waits on under another name, and the newcomers get a fresh table."""
        name, newcomers = table.name, [(p, p.watching) for p in table.seating.unseated if p.link]
        try:
            self._make_room(table.usage.source, now)
        except Refusal:
            return
        for player, _ in newcomers:
            table.seating.place(player, Status.NO_TABLE)
        self._remove_name(table)
        table.name = next(
            n for n in (f"{name[:16]} paused {k}" for k in count(1)) if not self.find(n)
        )
        self._add_name(table)
        for player in [*table.seating.clients(), *table.seating.absent]:
            player.table = table.name
            self._journal.player_changed(player)
        table.advance(now)
        fresh = self.add(name, table.seating.size, table.rules, table.usage.source)
        fresh.scoreboard.start(table.scoreboard.match)
        self.configure_main(now)
        for player, watching in newcomers:
            fresh.seating.place(player, Status.WATCHING if watching else Status.QUEUED)
            player.came_after = None
        fresh.used = True
        fresh.advance(now)


def _worth(table: Table, clients: list[Player]) -> float:
    """Mostly the time that people have spent there, which a flood of tables cannot fake."""
    return (
        table.usage.seconds + sum(1 + player.moves for player in clients) + 0.5 * (not table.deal)
    )


def _is_fresh_game(table: Table, now: float) -> bool:
    """One that several played, or somebody played for a minute, and that was paused just now."""
    real = sum(seat.held for seat in table.seating.seats) > 1 or table.usage.seconds >= 60
    return table.deal is not None and real and now - table.usage.since < PAUSED_GAME_SECONDS


def _keeps_newcomers_waiting(table: Table) -> bool:
    return table.deal is not None and table.paused and bool(table.seating.waiting())
