"""The operator's kicks, which outlast the table that they were made at.

An owner's kick belongs to their table and ends with it. The operator's holds for any table of that
name, since a table closes as soon as it is empty, and the ladder has a new one for each game.
"""

from collections.abc import Iterable, Mapping

from nlk_server.lobby.names import NameBook
from nlk_server.table.blocklist import Blocklist
from nlk_server.table.kick_list import KICK_SECONDS
from nlk_server.table.player import Player

_MOST_TABLES = 200  # Past so many, the table with the oldest kicks is forgotten.


class Kicks:
    def __init__(self) -> None:
        self._by_table: dict[str, Blocklist] = {}  # The latest kick's table comes last.
        self._names: NameBook[str] = NameBook()  # A look-alike leads to the name that is used here.

    def add(self, table: str, player: Player, company: Iterable[Player], now: float) -> None:
        self._list_for(table).add(player, company, now)
        if len(self._by_table) > _MOST_TABLES:
            oldest = next(iter(self._by_table))
            del self._by_table[oldest]
            self._names.remove(oldest)

    def blocks(self, table: str, player: Player, now: float) -> bool:
        name = self._names.get(table)
        return name is not None and self._by_table[name].blocks(player, now)

    def to_record(self, offset: float) -> dict[str, dict[str, float]]:
        return {table: kicked.to_record(offset) for table, kicked in self._by_table.items()}

    def restore(self, record: Mapping[str, Mapping[str, float]], offset: float) -> None:
        for table, kicked in record.items():
            self._list_for(table).restore(kicked, offset)

    def _list_for(self, table: str) -> Blocklist:
        name = self._names.get(table) or table
        self._names.add(name, name)
        self._by_table[name] = self._by_table.pop(name, Blocklist(KICK_SECONDS))
        return self._by_table[name]
