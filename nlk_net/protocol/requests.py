"""Messages from a client to the host."""

from typing import Annotated, Any, TypeAlias

from msgspec import Meta

from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.protocol.framing import Message
from nlk_net.protocol.limits import MAIN_TABLE, MAX_CHAT, MAX_INTEGER

__all__ = [
    "AddBot", "Back", "Chat", "Configure", "Hello", "Join", "Leave", "ListTables", "Move", "Ping",
    "Ready", "RemoveBot", "Request", "Unready",
]  # fmt: skip

Size: TypeAlias = Annotated[int, Meta(ge=MIN_PLAYERS, le=MAX_PLAYERS)]
# Python's `$` alone would let a final newline through.
Cut: TypeAlias = Annotated[str, Meta(pattern=r"^[A-Za-z0-9]*$(?!\n)", max_length=64)]


class Hello(Message):
    protocol: int
    name: str
    bot: bool = False
    token: str | None = None
    password: str | None = None
    heartbeat: bool = False


class Join(Message):
    table: str = MAIN_TABLE
    watch: bool = False
    players: Size | None = None
    rules: dict[str, Any] | None = None


class Leave(Message):
    pass


class AddBot(Message):
    level: str = "normal"


class RemoveBot(Message):
    seat: int | None = None


class Configure(Message):
    players: Size | None = None
    any_size: bool = False
    rules: dict[str, Any] | None = None


class Ready(Message):
    cut: Cut | None = None


class Unready(Message):
    pass


class Move(Message):
    turn: int
    move: str


class Back(Message):
    pass


class Chat(Message):
    text: Annotated[str, Meta(min_length=1, max_length=MAX_CHAT)]


class ListTables(Message):
    offset: Annotated[int, Meta(ge=0, le=MAX_INTEGER)] = 0
    password: str | None = None


class Ping(Message):
    pass


TableRequest: TypeAlias = Back | Chat | AddBot | RemoveBot | Configure | Leave
OtherRequest: TypeAlias = Hello | Join | Ready | Unready | ListTables | Ping | TableRequest
Request: TypeAlias = OtherRequest | Move
