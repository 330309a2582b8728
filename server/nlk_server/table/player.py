"""A player, and the states that one passes through at a table.

`Status` says where a player is. Whether they are connected (`link`) and whether they want to be
dealt in (`ready`) are separate from that: a seated player may be neither.
"""

import math
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Protocol, Self

import msgspec

from nlk_net.protocol.errors import Refusal
from nlk_net.protocol.framing import Message, frame
from nlk_net.sharing import LOOPBACK, RateLimit

MOVES_COUNTED = 20
GUEST = "guest "  # The id of an account that lasts only for the evening begins with this text.


class Status(Enum):
    NO_TABLE = auto()
    AT_DOOR = auto()  # After a kick, they wait for the owner to let them in.
    QUEUED = auto()  # They get the next free seat.
    RESTING = auto()  # They are in the queue, but get no seat until they are ready.
    SEATED = auto()
    DOZING = auto()  # They are seated, but their time ran out and a bot plays for them.
    ABSENT = auto()  # They were away, and lost their seat or their place in the queue.
    WATCHING = auto()
    ABSENT_WATCHER = auto()


# Besides these, every status leads to NO_TABLE, by `leave`, a kick, or when the table closes.
TRANSITIONS = {
    (Status.NO_TABLE, Status.QUEUED): "join",
    (Status.NO_TABLE, Status.SEATED): "join, during a game that they left",
    (Status.NO_TABLE, Status.WATCHING): "join to watch",
    (Status.NO_TABLE, Status.AT_DOOR): "join, from the address of somebody who was kicked",
    (Status.AT_DOOR, Status.QUEUED): "they are let in",
    (Status.AT_DOOR, Status.SEATED): "they are let in, during a game that they left",
    (Status.AT_DOOR, Status.WATCHING): "they are let in to watch",
    (Status.QUEUED, Status.SEATED): "a seat is free between games",
    (Status.QUEUED, Status.ABSENT): "away for too long",
    (Status.RESTING, Status.QUEUED): "ready",
    (Status.RESTING, Status.ABSENT): "away for too long",
    (Status.SEATED, Status.DOZING): "a second time-out",
    (Status.SEATED, Status.RESTING): "not ready for too long, or at the owner's `start`",
    (Status.SEATED, Status.QUEUED): "the host's flags make the table smaller",
    (Status.SEATED, Status.ABSENT): "away for too long, between games",
    (Status.DOZING, Status.SEATED): "they act, or the game ends",
    (Status.ABSENT, Status.QUEUED): "they resume",
    (Status.WATCHING, Status.ABSENT_WATCHER): "the connection ends",
    (Status.ABSENT_WATCHER, Status.WATCHING): "they resume",
}


class Access(StrEnum):
    """Whether a player may return to a shared host with a key that has been replaced."""

    OUTSIDE = auto()  # They have not come in with the present key or the password.
    INSIDE = auto()
    REMOVED = auto()  # They were kicked or banned since the key was last replaced.


class Recipient(Protocol):
    """A connection, as a table sees it."""

    address: str
    free_views: int

    def send(self, data: bytes) -> None: ...

    def send_soon(self, data: bytes) -> None: ...

    def refuse(self, refusal: Refusal) -> None: ...


class PlayerRecord(msgspec.Struct, omit_defaults=True):
    """A player as they are stored. Add only fields with defaults, or add a migration."""

    name: str
    bot: bool
    losses: int
    last_seen: float | None  # It is None while they are connected.
    table: str | None = None
    watching: bool = False
    came_after: str | None = None
    source: str = LOOPBACK
    moves: int = MOVES_COUNTED  # Format 1 did not count them.
    account: str = ""
    asked_name: str = ""  # It is empty if they got the name that they asked for.
    access: Access = Access.OUTSIDE
    enrolled_at: float | None = None  # It tells whether a kick or a mute was there before them.


@dataclass(slots=True, eq=False)
class Player:
    """A client that has said hello, or one of the host's own bots, which has no status."""

    name: str
    bot: bool
    level: str | None = None  # Only a house bot has a level.
    key: str = ""  # The key is the hash of a client's token.
    losses: int = 0
    account: str = ""  # A client's results count for the account with this id.
    operator: bool = False  # They run this host, and so they own their table.
    enrolled_at: float = -math.inf
    asked_name: str = ""  # A client asked for this name, and may have got it with a number.
    access: Access = Access.OUTSIDE

    link: Recipient | None = None
    # These two differ after a restart, which starts the grace period again but not the expiry.
    away_since: float = 0  # The grace period counts from here.
    last_seen: float = 0  # The expiry counts from here.
    source: str = LOOPBACK  # They last came from this address.
    rate_limit: RateLimit | None = None  # It is kept, so that connecting again does not refill it.
    moves: int = 0  # Up to `MOVES_COUNTED` are counted, to tell a player from a visitor.
    last_moved_in: str = ""  # Their client has surely heard the deal of the game with this id.

    table: str | None = None
    status: Status = Status.NO_TABLE
    joined_at: float = 0
    came_after: str | None = None  # This game was already over when they joined the table.
    lines_before_joining: int = 0  # This many lines of the table's chat were not meant for them.
    last_line: int | None = None  # Their latest line of chat at the table had this number.
    ready: bool = False
    cut: str = ""

    @classmethod
    def from_record(cls, key: str, record: PlayerRecord, now: float, offset: float) -> Self:
        """Return the stored player, who is absent until their table restores their place."""
        player = cls(
            record.name,
            record.bot,
            key=key,
            losses=record.losses,
            account=record.account or GUEST + key[:16],  # Format 1 had no accounts.
            asked_name=record.asked_name or record.name,
            source=record.source,
            moves=record.moves,
            table=record.table,
            came_after=record.came_after,
            access=record.access,
        )
        if record.enrolled_at is not None:
            player.enrolled_at = record.enrolled_at - offset
        if record.last_seen is None:
            # They were connected when the host stopped, so they get the whole grace period.
            player.away_since = now
        else:
            player.away_since = min(now, record.last_seen - offset)
        if record.table is not None:
            player.status = Status.ABSENT_WATCHER if record.watching else Status.ABSENT
        return player

    def to_record(self, offset: float) -> PlayerRecord:
        """Return the player as they are stored. `offset` is the store's time minus the host's."""
        return PlayerRecord(
            name=self.name,
            bot=self.bot,
            losses=self.losses,
            last_seen=None if self.link else self.last_seen + offset,
            # A place at the door ends with the connection, so it is not stored.
            table=None if self.at_door else self.table,
            watching=self.watching,
            came_after=self.came_after,
            source=self.source,
            moves=self.moves,
            account=self.account,
            asked_name="" if self.asked_name == self.name else self.asked_name,
            access=self.access,
            enrolled_at=None if self.enrolled_at == -math.inf else self.enrolled_at + offset,
        )

    def restore_place(self, table: str, status: Status) -> None:
        """Put a stored player back where they were. It is no transition, so it is not checked."""
        self.table = table
        self.status = status

    @property
    def seated(self) -> bool:
        return self.status in (Status.SEATED, Status.DOZING)

    @property
    def at_door(self) -> bool:
        return self.status is Status.AT_DOOR

    @property
    def absent(self) -> bool:
        return self.status in (Status.ABSENT, Status.ABSENT_WATCHER)

    @property
    def watching(self) -> bool:
        return self.status in (Status.WATCHING, Status.ABSENT_WATCHER)

    def become(self, status: Status) -> None:
        assert status is Status.NO_TABLE or (self.status, status) in TRANSITIONS
        self.status = status

    def tell(self, message: Message) -> None:
        if self.link:
            self.link.send(frame(message))

    def unready(self) -> None:
        self.ready = False
        self.cut = ""
