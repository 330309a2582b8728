"""Who plays, and how they are reached."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nlk_net.protocol.framing import frame
from nlk_net.protocol.message import Message

if TYPE_CHECKING:
    from nlk_server.table import Table


class Link(ABC):
    """A connection as the lobby and the tables see it. Neither method waits or calls back."""

    __slots__ = ("closed", "player")

    def __init__(self) -> None:
        self.player: Player | None = None
        self.closed = False

    @abstractmethod
    def send(self, data: bytes) -> None:
        """Queue bytes."""

    @abstractmethod
    def close(self) -> None:
        """Set `closed`, and hang up once what is queued has gone."""


@dataclass(slots=True, eq=False)
class Player:
    """A client that has said hello, or one of the host's own bots."""

    name: str
    bot: bool
    level: str | None = None  # a house bot's
    link: Link | None = None
    table: Table | None = None
    ready: bool = False
    cut: str = ""
    losses: int = 0

    def tell(self, message: Message) -> None:
        if self.link:
            self.link.send(frame(message))

    def unready(self) -> None:
        self.ready = False
        self.cut = ""
