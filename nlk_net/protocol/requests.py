"""Messages from a client to the host."""

from typing import Annotated, Any, TypeAlias

from msgspec import Meta

from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.protocol.framing import Message
from nlk_net.protocol.keys import KEY_PATTERN
from nlk_net.protocol.limits import (
    MAIN_TABLE,
    MAX_CHAT,
    MAX_DEVICE_LABEL,
    MAX_INTEGER,
    MAX_MATCH,
    MAX_PAUSE_SECONDS,
    MAX_PROGRESS,
    USUAL_PAUSE_SECONDS,
)

__all__ = [
    "AddBot", "Admin", "Admit", "Back", "Chat", "Configure", "Forward", "GetDeviceCode",
    "GetGame", "GetProgress", "GetStandings", "GetView", "Hello", "Hints", "Join", "Kick", "Leave",
    "ListDevices", "ListGames", "ListTables", "Lock", "Move", "Mute", "Pause", "Ping", "Prove",
    "Ready", "RemoveBot", "RemoveDevice", "Request", "SetProgress", "Start", "Unpause", "Unready",
]  # fmt: skip

Size: TypeAlias = Annotated[int, Meta(ge=MIN_PLAYERS, le=MAX_PLAYERS)]
Match: TypeAlias = Annotated[int, Meta(ge=1, le=MAX_MATCH)]
Offset: TypeAlias = Annotated[int, Meta(ge=0, le=MAX_INTEGER)]
Short: TypeAlias = Annotated[str, Meta(max_length=128)]
# Python's `$` alone would let a final newline through.
Cut: TypeAlias = Annotated[str, Meta(pattern=r"^[A-Za-z0-9]*$(?!\n)", max_length=64)]
TableKey: TypeAlias = Annotated[str, Meta(pattern=rf"^{KEY_PATTERN}$(?!\n)")]
Origin: TypeAlias = Annotated[str, Meta(max_length=300)]


class Hello(Message):
    protocol: int
    name: str
    bot: bool = False
    token: str | None = None
    password: str | None = None
    heartbeat: bool = False
    account: bool = False
    challenge: bool = False


class Prove(Message):
    key: Short = ""
    signature: Short = ""
    fingerprint: Origin = ""
    take_over: bool = False
    password: str | None = None
    token_id: Short = ""
    sealed_token: Short = ""
    device: Annotated[str, Meta(max_length=MAX_DEVICE_LABEL)] = ""
    check_name: bool = False
    device_code: Short = ""
    ask_operator: bool = False


class Forward(Message):
    key: Short
    address: Short
    origin: Origin = ""


class Join(Message):
    table: str = MAIN_TABLE
    watch: bool = False
    players: Size | None = None
    rules: dict[str, Any] | None = None
    wait: bool = False
    match: Match | None = None
    solo: bool = False
    key: TableKey | None = None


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
    match: Match | None = None
    no_match: bool = False


class Lock(Message):
    locked: bool = False


class Hints(Message):
    off: bool = False


class Kick(Message):
    name: Short


class Admit(Message):
    name: Short


class Mute(Message):
    name: Short
    muted: bool = False


class Start(Message):
    warn: bool = False


class Pause(Message):
    seconds: Annotated[int, Meta(ge=1, le=MAX_PAUSE_SECONDS)] = USUAL_PAUSE_SECONDS


class Unpause(Message):
    pass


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


class GetView(Message):
    pass


class ListTables(Message):
    offset: Offset = 0
    password: str | None = None
    table: str | None = None
    key: TableKey | None = None


class GetStandings(Message):
    all_time: bool = False
    offset: Offset = 0
    password: str | None = None
    ladder: bool = False


class ListDevices(Message):
    pass


class RemoveDevice(Message):
    id: Short


class GetDeviceCode(Message):
    pass


class ListGames(Message):
    pass


class GetGame(Message):
    game: Short
    number: Offset = 0
    password: str | None = None


class GetProgress(Message):
    pass


class SetProgress(Message):
    text: Annotated[str, Meta(max_length=MAX_PROGRESS)]


class Admin(Message):
    token: Short
    action: Short
    target: Short = ""
    offset: Offset = 0


class Ping(Message):
    pass


OwnerRequest: TypeAlias = Lock | Hints | Kick | Admit | Mute | Start | Pause | Unpause
ChangeRequest: TypeAlias = AddBot | RemoveBot | Configure
TableRequest: TypeAlias = Back | Chat | Leave | ChangeRequest | OwnerRequest
DeviceRequest: TypeAlias = ListDevices | RemoveDevice | GetDeviceCode
PracticeRequest: TypeAlias = ListGames | GetProgress | SetProgress
AccountRequest: TypeAlias = DeviceRequest | PracticeRequest
# These need no `hello` before them.
OpenRequest: TypeAlias = (
    Hello | Prove | Forward | ListTables | GetStandings | GetGame | Admin | Ping
)
OtherRequest: TypeAlias = (
    OpenRequest | Join | GetView | Ready | Unready | TableRequest | AccountRequest
)
Request: TypeAlias = OtherRequest | Move
