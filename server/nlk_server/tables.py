"""The host's tables: found by name, made on demand, woken at their deadlines."""

import heapq
import math
from itertools import count, islice

from nlk_net.game import Rules
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.limits import MAIN_TABLE, TABLES_PER_PAGE
from nlk_net.protocol.replies import Tables as TableList
from nlk_server.journal import Journal
from nlk_server.names import NameBook
from nlk_server.puzzles import Puzzles
from nlk_server.settings import Settings
from nlk_server.table import Table

# How long a paused game is safe from a newcomer who needs its room on a full host.
PAUSED_GAME_SECONDS = 600
# Of the tables left between games, how many are kept. Each has a minute anyway, so that a restart,
# which pauses every table, costs none.
DESERTED_KEPT = 200
DESERTED_SECONDS = 60


class Tables:
    def __init__(self, settings: Settings, journal: Journal) -> None:
        self._settings = settings
        self._journal = journal
        self.puzzles: Puzzles = {}
        self._by_name: NameBook[Table] = NameBook()
        self._alarms: dict[Table, float] = {}  # every table, and its entry in the heap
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
        return self._by_name.get(name)

    def open(self, name: str, size: int | None, rules: Rules, now: float) -> Table:
        if len(self) >= self._settings.limits.tables:
            self._close(self._abandoned(now), now)
        return self.add(name, size, rules)

    def add(self, name: str, size: int | None, rules: Rules) -> Table:
        table = Table(name, size, rules, self._settings, self._journal, self.puzzles)
        table.dealing.turns_before = self.turns_used
        self._by_name.add(name, table)
        self._alarms[table] = math.inf
        return table

    def shape_main(self, now: float) -> None:
        """Make `main` what the flags say, unless the same flags made it before."""
        table = self.find(MAIN_TABLE) or self.add(MAIN_TABLE, None, Rules())
        if table.shape != self._settings.shape:
            table.next_shape = self._settings.shape
            table.advance(now)

    def page(self, offset: int) -> TableList:
        tables = islice(self._alarms, offset, offset + TABLES_PER_PAGE)
        return TableList(tuple(table.summary() for table in tables), len(self))

    def review(self, table: Table, now: float) -> None:
        """Call this after anything has happened at the table."""
        if any(player.link for player in table.seating.clients()):
            self._empty_since.pop(table, None)
        elif any(table.seating.clients()):
            self._empty_since.setdefault(table, now)
        else:
            self._close(table, now)
            return
        self.set_alarm(table)

    def set_alarm(self, table: Table) -> None:
        """The part of `review` that a move needs."""
        # A deadline that moved later keeps its early alarm, so that a move costs no heap work.
        if table.deadline < self._alarms[table]:
            self._alarms[table] = table.deadline
            heapq.heappush(self._heap, (table.deadline, next(self._tie_breaker), table))
            if len(self._heap) > 2 * len(self) + 100:
                self._drop_stale_alarms()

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
        self._by_name.remove(table.name)
        del self._alarms[table]
        self.puzzles.pop(table, None)
        self._empty_since.pop(table, None)
        self.turns_used = max(self.turns_used, table.dealing.turns_used)
        self._journal.tables[table.name] = None
        if table.dealing.last:
            self._journal.old_games.append(table.dealing.last.setup.game)
        if table.name == MAIN_TABLE:
            self.shape_main(now)
