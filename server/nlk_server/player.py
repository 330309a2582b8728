"""Who plays."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nlk_net.protocol.framing import frame
from nlk_net.protocol.message import Message
from nlk_server.allowance import Allowance

if TYPE_CHECKING:
    from nlk_server.link import Link
    from nlk_server.table import Table


@dataclass(slots=True, eq=False)
class Player:
    """A client that has said hello, or one of the host's own bots."""

    name: str
    bot: bool
    level: str | None = None  # a house bot's
    key: str = ""  # a client's: the hash of its token
    losses: int = 0

    link: Link | None = None
    away_since: float = 0  # on the host's clock, for the grace period
    last_seen: float = 0  # by the calendar, for expiry

    table: Table | None = None
    watching: bool = False
    came_after: str | None = None  # the game that was already over when they joined the table
    ready: bool = False
    cut: str = ""
    resting: bool = False  # in the queue until they are ready
    chat: Allowance = field(default_factory=lambda: Allowance(burst=20, per_second=1))

    def tell(self, message: Message) -> None:
        if self.link:
            self.link.send(frame(message))

    def unready(self) -> None:
        self.ready = False
        self.cut = ""
