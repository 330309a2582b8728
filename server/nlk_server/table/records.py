"""A table as it is stored, in JSON.

`Table.to_record` makes the record. `Table.restore` hands it to each part of the table, which takes
its own fields from it.

A change to these types, or to `OwnerSettings`, `DealSetup`, `TableConfig` or `Rules`, changes the
stored format. Add only fields with defaults, or add a migration.
"""

import msgspec

from nlk_net.game import Rules
from nlk_net.game.shuffle import digest
from nlk_net.protocol.replies import Standing
from nlk_net.sharing import LOOPBACK
from nlk_server.settings import TableConfig
from nlk_server.table.deal import DealSetup
from nlk_server.table.owner_settings import OwnerSettings


class SeatRecord(msgspec.Struct, omit_defaults=True):
    # The player's details are repeated here, because a house bot has no other record, and the
    # record of a player who has left may expire before the game ends.
    name: str
    bot: bool
    losses: int
    key: str = ""
    level: str | None = None
    left: bool = False
    filler: bool = False
    account: str = ""


class PauseRecord(msgspec.Struct):
    by: str
    ends_at: float


class KickRecord(msgspec.Struct, omit_defaults=True):
    name: str
    by: str | None  # It is None for the host's operator.
    at: float
    marks: list[str]  # The kick has put these into the table's `Blocklist`.
    # Newcomers from this address wait at the door, unless their account is a known one.
    shared_address: str | None = None
    known: list[str] = msgspec.field(default_factory=list)


class Private(msgspec.Struct, frozen=True):
    """What makes a table private. It is found by its key alone, so its title need not be unique."""

    title: str
    key: str

    @property
    def name(self) -> str:
        """Return the host's own name for the table, which is longer than a `join` may ask for."""
        return f"private {digest(self.key)[:26]}"


class TableRecord(OwnerSettings):
    """A stored table. It inherits the owner's settings, so they are stored beside these fields.

    `shape` is what the host's flags last made of the table. `queue`, `resting` and `owner` hold
    players' keys, and those who are resting are in the queue but get no seat until they are ready.
    `game` is the running game, or else the last one, and `lineup` says where each of its players
    sits now.
    """

    size: int | None
    rules: Rules
    shape: TableConfig | None
    seats: list[SeatRecord]
    bench: list[SeatRecord]
    queue: list[str]
    resting: list[str]
    secret: str
    seed_hash: str | None
    game: DealSetup | None
    lineup: list[int | None]
    source: str = LOOPBACK
    seconds_used: float = 60  # Format 1 did not count them.
    owner: str | None = None
    kicked: dict[str, float] = msgspec.field(default_factory=dict)
    muted: dict[str, float] = msgspec.field(default_factory=dict)
    changes: int = 0
    changed_by: str | None = None
    match: int | None = None
    match_loser: str | None = None
    scores: dict[str, Standing] = msgspec.field(default_factory=dict)
    ladder: bool = False
    pause: PauseRecord | None = None
    held_move: str | None = None  # It is played when the game goes on.
    solo: bool = False
    kicks: list[KickRecord] = msgspec.field(default_factory=list)  # `kicked` has their marks.
    stood_in: dict[int, int] = msgspec.field(default_factory=dict)  # It is that of `game`.
    private: Private | None = None
    timed_out: frozenset[int] = frozenset()  # Only a `LadderTable` notes these seats.
