"""A player, and the states that one passes through at a table.

`Status` says where a player is. Whether they are connected (`link`) and whether they want to be
dealt in (`ready`) are apart from that: a seated player may be neither.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from nlk_net.protocol.errors import Refusal
from nlk_net.protocol.framing import Message, frame
from nlk_net.sharing import LOOPBACK, RateLimit

MOVES_COUNTED = 20


class Status(Enum):
    NO_TABLE = auto()
    QUEUED = auto()  # gets the next free seat
    RESTING = auto()  # in the queue, but gets no seat until they are ready
    SEATED = auto()
    DOZING = auto()  # seated, but a bot plays for them after two time-outs
    ABSENT = auto()  # was away, and lost their seat or their place in the queue
    WATCHING = auto()
    ABSENT_WATCHER = auto()


# Besides these, every status leads to NO_TABLE, by `leave`, a kick, or when the table closes.
TRANSITIONS = {
    (Status.NO_TABLE, Status.QUEUED): "join",
    (Status.NO_TABLE, Status.SEATED): "join, during a game that they left",
    (Status.NO_TABLE, Status.WATCHING): "join to watch",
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


class Recipient(Protocol):
    """A connection, as a table sees it."""

    address: str

    def send(self, data: bytes) -> None: ...

    def refuse(self, refusal: Refusal) -> None: ...


@dataclass(slots=True, eq=False)
class Player:
    """A client that has said hello, or one of the host's own bots, which has no status."""

    name: str
    bot: bool
    level: str | None = None  # a house bot's
    key: str = ""  # a client's: the hash of its token
    losses: int = 0
    account: str = ""  # a client's: whose results these are
    operator: bool = False  # they run this host, and so own their table
    enrolled_at: float = -math.inf

    link: Recipient | None = None
    away_since: float = 0  # on the host's clock, for the grace period
    last_seen: float = 0  # likewise, for expiry
    source: str = LOOPBACK  # the address that they last came from
    rate_limit: RateLimit | None = None  # kept, so that connecting again does not refill it
    moves: int = 0  # their own, up to `MOVES_COUNTED`; it tells a player from a visitor

    table: str | None = None
    status: Status = Status.NO_TABLE
    joined_at: float = 0
    came_after: str | None = None  # the game that was already over when they joined the table
    ready: bool = False
    cut: str = ""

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
