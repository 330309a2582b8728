"""Messages from the host to a client."""

from typing import Any, TypeAlias

import msgspec

from nlk_net.game import Card, Move, View
from nlk_net.game.events import Dealt, Event
from nlk_net.protocol.framing import Message

__all__ = [
    "Asked", "Challenge", "ChatLine", "DeviceCode", "DeviceInfo", "Devices", "Error", "Events",
    "GameResult", "GameSummary", "Games", "KeptProgress", "KeyReplaced", "Kicked", "LadderGame",
    "Left", "Listing", "Pong", "PresentView", "Prompt", "RecentChat", "Reply", "Said", "SeatInfo",
    "SignInRequest", "SignInRequests", "Standing", "Standings", "StoredGame", "TableInfo",
    "TableSummary", "Tables", "Welcome",
]  # fmt: skip


class Challenge(Message):
    host: str
    nonce: str
    sealing: bool = False
    needs_password: bool = False

    def text_to_sign(self, fingerprint: str) -> bytes:
        return f"nlk account:{self.host}:{self.nonce}:{fingerprint}".encode()


class GameResult(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """How a game ended in which the player had `seat`."""

    game: str
    seat: int
    reason: str
    loser: int | None = None
    # These two come only with a game of which the player may have heard nothing.
    table: str | None = None
    dealt: Dealt | None = None


class Welcome(Message):
    protocol: int
    name: str
    token: str
    table: str | None = None
    revision: int = 0
    results: tuple[GameResult, ...] = ()
    account: bool = False


class SeatInfo(msgspec.Struct, omit_defaults=True):
    name: str
    bot: bool
    connected: bool
    ready: bool
    losses: int
    level: str | None = None
    dozing: bool = False


class LadderGame(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """How one game of the ladder went for an entrant."""

    game: str
    lost: bool = False
    timed_out: bool = False


class Standing(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    games: int
    losses: int
    bot: bool = False
    rating: int | None = None
    uncertainty: int | None = None
    # Only the ladder's standings have these two.
    timeouts: int | None = None
    latest: tuple[LadderGame, ...] = ()


class Kicked(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    by: str | None = None  # It is None if the host's operator removed them.


class TableInfo(Message, tag="table"):
    table: str
    players: tuple[SeatInfo, ...]
    rules: dict[str, Any]  # A `Rules` would not do, since a newer host may have more options.
    playing: bool
    commitment: str
    seat: int | None = None
    starts_in: int | None = None
    size: int | None = None
    queue: tuple[str, ...] = ()
    watchers: int = 0
    seeded: bool = False
    owner: str | None = None
    locked: bool = False
    muted: tuple[str, ...] = ()
    changes: int = 0
    changed_by: str | None = None
    wait_ends_in: int | None = None
    match: int | None = None
    match_loser: str | None = None
    standings: tuple[Standing, ...] = ()
    no_hints: bool = False
    ladder: bool = False
    paused_by: str | None = None
    pause_ends_in: int | None = None
    awaited: tuple[str, ...] = ()
    solo: bool = False
    kicked: tuple[Kicked, ...] = ()
    at_door: tuple[str, ...] = ()
    speakers: tuple[str, ...] = ()
    key: str | None = None  # Only a private table has one.


class Left(Message):
    table: str
    reason: str | None = None


class Events(Message):
    events: tuple[Event, ...]
    waiting: int | None = None
    seconds: int | None = None
    replay: bool = False
    # The first event has this number. The name is short, as every move sends it.
    n: int | None = None
    seat: int | None = None  # Only a replay has it, since other events are the same for everybody.
    replay_end: bool = False
    stood_in: int | None = None  # From this event on, the host made all of that seat's moves.


class PresentView(Message, tag="view"):
    """A game as it stands. It has no fields if there is no game to show."""

    game: str | None = None
    n: int | None = None  # The next event will have this number.
    names: tuple[str, ...] | None = None
    # The remaining fields are those of `View`.
    seat: int | None = None
    phase: int | None = None
    hand: tuple[Card, ...] | None = None
    counts: tuple[int, ...] | None = None
    talon: int | None = None
    tops: tuple[Card, ...] | None = None
    drawn: Card | None = None
    trump: str | None = None
    attacker: int | None = None
    defender: int | None = None
    table: tuple[Card, ...] | None = None

    out: tuple[int, ...] | None = None
    waiting: int | None = None
    seconds: int | None = None
    over: bool = False
    loser: int | None = None


class Prompt(Message, tag="turn"):
    turn: int
    legal: tuple[Move, ...]
    view: View
    seconds: int | None = None


class Said(Message, tag="chat"):
    name: str
    text: str
    seat: int | None = None
    id: str | None = None


class ChatLine(msgspec.Struct, frozen=True):
    id: str
    name: str
    text: str


class RecentChat(Message):
    """The latest lines of chat. A type of its own keeps older clients from showing them as new."""

    lines: tuple[ChatLine, ...]


class TableSummary(msgspec.Struct, omit_defaults=True):
    table: str
    names: tuple[str, ...]
    free: int
    watchers: int
    playing: bool
    rules: dict[str, Any]
    size: int | None = None
    ready: int = 0


class Tables(Message):
    tables: tuple[TableSummary, ...]
    total: int
    ladder: bool = False


class Standings(Message):
    players: tuple[Standing, ...]
    total: int
    all_time: bool = False
    ladder: bool = False


class Listing(Message):
    rows: tuple[tuple[str, ...], ...]
    total: int


class KeyReplaced(Message):
    """The key with which this client came in lets nobody else in any more."""


class DeviceInfo(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    label: str = ""
    idle_seconds: int = 0
    current: bool = False


class Devices(Message):
    devices: tuple[DeviceInfo, ...]


class DeviceCode(Message):
    device_code: str
    name: str
    seconds: int


class GameSummary(msgspec.Struct, frozen=True, omit_defaults=True):
    """A finished game in which the player had `seat`."""

    game: str
    seconds_ago: int
    names: tuple[str, ...]
    levels: tuple[str, ...]  # Each seat has a house bot's level, "bot" or "person".
    seat: int
    loser: int | None = None
    number: int = 0  # With it, the host finds the game at once.


class Games(Message):
    games: tuple[GameSummary, ...]
    unclaimed: bool = False  # The store also has games that belong to no account.


class StoredGame(Message, tag="game"):
    rules: dict[str, Any]
    events: tuple[Event, ...]
    seconds_ago: int = 0


class KeptProgress(Message, tag="progress"):
    text: str = ""


class Asked(Message):
    """The operator has been asked to let this device have an account, and has not answered yet."""

    number: int


class SignInRequest(msgspec.Struct, frozen=True):
    number: int
    name: str


class SignInRequests(Message):
    requests: tuple[SignInRequest, ...]


class Error(Message):
    code: str  # A `Code` would not do, since a newer host may have more codes.
    message: str
    re: str | None = None
    needs: str | None = None  # A shared host says with `wrong_password` what it would take.


class Pong(Message):
    pass


Reply: TypeAlias = (
    Welcome
    | TableInfo
    | Left
    | Events
    | Prompt
    | PresentView
    | Said
    | RecentChat
    | Tables
    | Error
    | Pong
    | Challenge
    | Standings
    | Listing
    | KeyReplaced
    | Devices
    | DeviceCode
    | Games
    | StoredGame
    | KeptProgress
    | Asked
    | SignInRequests
)
