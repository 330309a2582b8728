"""What the host's operator chooses, and the limits that protect the host."""

import sys
from dataclasses import dataclass, field

import msgspec

from nlk_net.bots.search import Search, installed_search
from nlk_net.game.rules import STANDARD, Rules

# Past this size, the store drops finished games. Release ab7dc93 filled up to 100 MiB, and such a
# store must still fit once its upgrade has added the checksums.
STORE_MIB = 128
LADDER_SECONDS = 5


class TableConfig(msgspec.Struct, frozen=True):
    """What the flags make of the table `main`."""

    players: int | None
    bots: int
    level: str
    rules: Rules
    match: int | None = None


@dataclass(frozen=True, kw_only=True)
class Limits:
    connections: int = 20_000
    per_address: int = 256
    tables: int = 5_000
    watchers: int = 200  # The limit applies to each table.
    unread_bytes: int = 64 * 1024 * 1024  # The limit applies to all clients together.
    sockets: int = sys.maxsize  # The system's limit on open files allows this many connections.

    @property
    def connections_with_reserve(self) -> int:
        """Return how many connections there may be, with those of seated players who return."""
        return 2 * self.connections


@dataclass(frozen=True, kw_only=True)
class Settings:
    # These five describe the table `main`.
    players: int | None = None
    bots: int = 0
    level: str = "normal"
    rules: Rules = STANDARD
    match: int | None = None

    seed: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    shared: bool = False  # Only the link's key or the password lets anybody in.
    admin_token: str | None = field(default=None, repr=False)
    gateway_key: str | None = field(default=None, repr=False)
    fingerprint: str = ""  # A host that uses TLS has its certificate's fingerprint here.
    turn_seconds: float = 0  # With 0 there is no clock.
    ladder: bool = False
    ladder_seconds: float = LADDER_SECONDS  # A move on the ladder may take this long.
    trace: bool = False
    limits: Limits = Limits()
    search: Search = field(default_factory=installed_search)  # The house bots use this search.

    @property
    def config(self) -> TableConfig:
        return TableConfig(self.players, self.bots, self.level, self.rules, self.match)
