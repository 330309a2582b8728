"""The host's tables: found by name, made on demand, woken at their deadlines."""

import heapq
import math
from collections.abc import Callable
from itertools import count, islice

from nlk_net.game import Rules
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.limits import MAIN_TABLE, TABLES_PER_PAGE
from nlk_net.protocol.replies import Tables
from nlk_server.lobby.names import NameBook
from nlk_server.settings import Settings
from nlk_server.table.deal import SearchJob
from nlk_server.table.deal_sequence import DealSequence
from nlk_server.table.journal import Journal
from nlk_server.table.player import Player
from nlk_server.table.table import Table

# How long a paused game is safe from a newcomer who needs its room on a full host.
PAUSED_GAME_SECONDS = 600
# Of the tables left between games, how many are kept. Each has a minute anyway, so that a restart,
# which pauses every table, costs none.
DESERTED_KEPT = 200
DESERTED_SECONDS = 60


class TableRegistry:
    def __init__(self, settings: Settings, journal: Journal) -> None:
        self._settings = settings
        self._journal = journal
        self.wake: Callable[[], None] = lambda: None  # the host's: there may be work for it
        self.deals_for: Callable[[str, str | None], DealSequence] = DealSequence
        self.searches: dict[str, SearchJob] = {}  # by table, the oldest first
        self.by_name: dict[str, Table] = {}
        self._similar: NameBook[Table] = NameBook()
        self._alarms: dict[Table, float] = {}  # each table's entry in the heap
        self._heap: list[tuple[float, int, Table]] = []
        self._tie_breaker = count()
        self._empty_since: dict[Table, float] = {}  # with nobody connected, not even a watcher
        # A table made again under its old name must not repeat turn numbers.
        self.turns_used = 0

    def __len__(self) -> int:
        return len(self._alarms)

    @property
    def deadline(self) -> float:
        return self._heap[0][0] if self._heap else math.inf

    def find(self, name: str) -> Table | None:
        return self._similar.get(name)

    def of(self, player: Player) -> Table | None:
        return self.by_name[player.table] if player.table else None

    def open(self, name: str, size: int | None, rules: Rules, now: float) -> Table:
        if len(self) >= self._settings.limits.tables:
            self._close(self._abandoned(now), now)
        return self.add(name, size, rules)

    def add(self, name: str, size: int | None, rules: Rules) -> Table:
        table = Table(
            name,
            self.deals_for(name, self._settings.seed),
            self._settings,
            self._journal,
            self._on_change,
        )
        table.seating.size, table.rules = size, rules
        self.by_name[name] = table
        table.deals.turns_before = self.turns_used
        self._similar.add(name, table)
        self._alarms[table] = math.inf
        return table

    def configure_main(self, now: float) -> None:
        """Make `main` what the flags say, unless the same flags made it before."""
        table = self.find(MAIN_TABLE) or self.add(MAIN_TABLE, None, Rules())
        if table.config != self._settings.config:
            table.next_config = self._settings.config
            table.advance(now)

    def page(self, offset: int) -> Tables:
        tables = islice(self._alarms, offset, offset + TABLES_PER_PAGE)
        return Tables(tuple(table.summary() for table in tables), len(self))

    def close_deserted(self, now: float) -> None:
        if len(self._empty_since) > DESERTED_KEPT:
            deserted = [
                table
                for table, since in self._empty_since.items()
                if not table.deal and now - since >= DESERTED_SECONDS and table.name != MAIN_TABLE
            ]
            for table in deserted[:-DESERTED_KEPT]:
                self._close(table, now)

    def pop_due(self, now: float) -> Table | None:
        while self.deadline <= now:
            when, _, table = heapq.heappop(self._heap)
            if self._alarms.get(table) == when:
                self._alarms[table] = math.inf
                return table
        return None

    def _on_change(self, table: Table, now: float, moves_only: bool) -> None:
        """Every change to a table ends here."""
        if not moves_only:
            self._journal.tables[table.name] = None
            if any(player.link for player in table.seating.clients()):
                self._empty_since.pop(table, None)
            elif any(table.seating.clients()):
                self._empty_since.setdefault(table, now)
            elif table.used:
                self._close(table, now)
                return
        if table.search and not table.search.queued:
            table.search.queued = True
            self.searches[table.name] = table.search
        # A deadline that moved later keeps its early alarm, so that a move costs no heap work.
        if table.deadline < self._alarms[table]:
            self._alarms[table] = table.deadline
            heapq.heappush(self._heap, (table.deadline, next(self._tie_breaker), table))
            if len(self._heap) > 2 * len(self) + 100:
                self._drop_stale_alarms()
        self.wake()

    def _drop_stale_alarms(self) -> None:
        """They would keep closed tables in memory until they fell due."""
        self._heap = [alarm for alarm in self._heap if self._alarms.get(alarm[2]) == alarm[0]]
        heapq.heapify(self._heap)

    def _abandoned(self, now: float) -> Table:
        """The paused table whose loss costs least."""
        with_game = None
        for table, since in self._empty_since.items():
            if table.name == MAIN_TABLE:
                continue
            if table.deal is None:
                return table
            if with_game is None and now - since >= PAUSED_GAME_SECONDS:
                with_game = table
        if with_game is None:
            raise Refusal(
                Code.TOO_MANY_TABLES,
                f"This host has its limit of {len(self)} tables. Join one of them, or try later.",
            )
        return with_game

    def _close(self, table: Table, now: float) -> None:
        for player in [*table.seating.clients(), *table.seating.absent]:
            table.release(player)
        self._similar.remove(table.name)
        del self._alarms[table], self.by_name[table.name]
        self.searches.pop(table.name, None)
        self._empty_since.pop(table, None)
        self.turns_used = max(self.turns_used, table.deals.turns_used)
        self._journal.tables[table.name] = None
        if table.deals.last:
            self._journal.old_games.append(table.deals.last.setup.game)
        if table.name == MAIN_TABLE:
            self.configure_main(now)
        self.wake()
