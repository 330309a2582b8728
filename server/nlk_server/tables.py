"""The host's tables: found by name, made on demand, woken at their deadlines."""

import heapq
import math
from itertools import count, islice

from nlk_net.game import Rules
from nlk_net.protocol.limits import MAIN_TABLE, TABLES_PER_PAGE
from nlk_net.protocol.replies import Tables as TableList
from nlk_server.dealing import Dealing
from nlk_server.names import NameBook
from nlk_server.settings import Settings
from nlk_server.table import Table


class Tables:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._by_name: NameBook[Table] = NameBook()
        self._alarms: dict[Table, float] = {}  # every table, and its entry in the heap
        self._heap: list[tuple[float, int, Table]] = []
        self._tie_breaker = count()
        # A table made again under its old name must not repeat turn numbers.
        self._turns_used = 0
        self._open_main()

    @property
    def deadline(self) -> float:
        return self._heap[0][0] if self._heap else math.inf

    def find(self, name: str) -> Table | None:
        return self._by_name.get(name)

    def open(self, name: str, size: int | None, rules: Rules) -> Table:
        table = Table(name, size, rules, Dealing(name, self._settings.seed, self._turns_used))
        self._by_name.add(name, table)
        self._alarms[table] = math.inf
        return table

    def page(self, offset: int) -> TableList:
        tables = islice(self._alarms, offset, offset + TABLES_PER_PAGE)
        return TableList(tuple(table.summary() for table in tables), len(self._alarms))

    def review(self, table: Table) -> None:
        """Call this after anything has happened at the table."""
        if not any(table.seating.clients()):
            self._close(table)
        # A deadline that moved later keeps its early alarm, so that a move costs no heap work.
        elif table.deadline < self._alarms[table]:
            self._alarms[table] = table.deadline
            heapq.heappush(self._heap, (table.deadline, next(self._tie_breaker), table))

    def pop_due(self, now: float) -> Table | None:
        while self.deadline <= now:
            when, _, table = heapq.heappop(self._heap)
            if self._alarms.get(table) == when:
                self._alarms[table] = math.inf
                return table
        return None

    def _open_main(self) -> None:
        table = self.open(MAIN_TABLE, self._settings.players, self._settings.rules)
        for _ in range(self._settings.bots):
            table.seating.add_bot(self._settings.level)

    def _close(self, table: Table) -> None:
        self._by_name.remove(table.name)
        del self._alarms[table]
        self._turns_used = max(self._turns_used, table.dealing.turns_used)
        if table.name == MAIN_TABLE:
            self._open_main()
