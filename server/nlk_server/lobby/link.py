"""A connection as the lobby sees it."""

from abc import ABC, abstractmethod
from enum import Enum, auto

from nlk_net.protocol.errors import FATAL, Refusal
from nlk_net.protocol.framing import frame
from nlk_net.protocol.replies import Challenge, Error
from nlk_net.protocol.requests import Hello
from nlk_net.sharing import RateLimit, source_of, visitor_source
from nlk_net.text import harmless
from nlk_server.lobby.accounts import Device
from nlk_server.table.player import Player


class CameBy(Enum):
    """What a connection has shown to be let in."""

    PASSWORD = auto()  # A host that is open to all counts as having taken one.
    KEY = auto()
    OLD_KEY = auto()  # It is good only for a player who is inside.


class Link(ABC):
    """One client's connection. No method may wait, or call back into the lobby."""

    __slots__ = (
        "address",
        "came_by",
        "challenged",
        "closed",
        "device",
        "free_views",
        "heartbeat",
        "no_room",
        "open_lookups",
        "origin",
        "player",
        "rate_limit",
        "source",
    )

    def __init__(self, address: str) -> None:
        self.address = address
        self.source = source_of(address)  # The limits count all links of one source together.
        self.challenged: tuple[Hello, Challenge] | None = None  # It is kept until the proof comes.
        self.player: Player | None = None
        self.came_by = CameBy.PASSWORD
        self.device: Device | None = None  # It has proved the player's account on this link.
        # A gateway has forwarded the link if this is not None. A bridged client signs the origin.
        self.origin: str | None = None
        # If the link is past a limit, it gets this refusal unless it returns to a seat.
        self.no_room: Refusal | None = None
        self.closed = False
        self.heartbeat = False  # The client has promised not to fall silent.
        self.rate_limit = RateLimit(burst=2000, per_second=200)
        self.open_lookups = 0  # So many of its requests for games wait for the store.
        self.free_views = 0  # Each `events` message pays for one `get_view`.

    @abstractmethod
    def send(self, data: bytes) -> None:
        """Queue bytes."""

    def send_soon(self, data: bytes) -> None:
        """Queue bytes that ask for no answer. They may wait a moment for more to go with them."""
        self.send(data)

    @abstractmethod
    def close(self) -> None:
        """Set `closed`, and hang up once what is queued has gone."""

    def forward(self, address: str) -> None:
        """Count the link as coming from a gateway's visitor at this address. Raises `Refusal`."""
        self.address = address
        self.source = visitor_source(address)

    def refuse(self, refusal: Refusal, re: str | None = None) -> None:
        """Send an `error` about a request of the type `re`, and close if it is fatal."""
        self.send(frame(Error(refusal.code, harmless(refusal.message), re, refusal.needs)))
        # A visitor whose gateway could not name them would count as that gateway's own address.
        is_unnamed = re == "forward" and self.origin is None and self.player is None
        if refusal.code in FATAL or is_unnamed:
            self.close()
