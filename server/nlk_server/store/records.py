"""Players and tables as they are stored, in JSON.

Changing one of these types, `DealSetup`, `TableConfig` or `Rules` changes the format. Add
only fields with defaults, or add a migration.
"""

from dataclasses import dataclass, field

import msgspec

from nlk_net.game import Move, Rules
from nlk_server.settings import TableConfig
from nlk_server.table.deal import DealSetup


class PlayerRecord(msgspec.Struct, omit_defaults=True):
    name: str
    bot: bool
    losses: int
    last_seen: float | None  # None while connected
    table: str | None = None
    watching: bool = False
    came_after: str | None = None


class SeatRecord(msgspec.Struct, omit_defaults=True):
    # The name is kept here too: a house bot has no other record, and a leaver's may expire.
    name: str
    bot: bool
    losses: int
    key: str = ""
    level: str | None = None
    left: bool = False
    filler: bool = False


class TableRecord(msgspec.Struct):
    size: int | None
    rules: Rules
    shape: TableConfig | None
    seats: list[SeatRecord]
    bench: list[SeatRecord]
    queue: list[str]  # keys
    resting: list[str]
    secret: str
    seed_hash: str | None
    game: DealSetup | None  # the running one, or else the last
    lineup: list[int | None]  # where each of that game's players sits now


class HostRecord(msgspec.Struct):
    alive_at: float  # the date; those who were connected count as away since then
    turns_used: int


@dataclass
class StoredState:
    """All that a store holds."""

    host: HostRecord
    players: dict[str, PlayerRecord] = field(default_factory=dict)  # by key
    tables: dict[str, TableRecord] = field(default_factory=dict)  # by name
    moves: dict[str, list[Move]] = field(default_factory=dict)  # by game
