"""What is done to each of the host's messages before any client code sees it.

A host may be anybody's program. So every text in a message is made harmless here, whichever field
holds it, and a message that would cost a client much time or memory to show is refused. No later
code needs to remember which texts came from a host.
"""

import re
from typing import Any

import msgspec

from nlk_net.game.cards import MAX_PLAYERS
from nlk_net.game.events import Dealt
from nlk_net.protocol.framing import Message
from nlk_net.protocol.keys import KEY_PATTERN
from nlk_net.protocol.limits import MAX_GAMES_LISTED, MAX_REPLY_NAME, MAX_REPLY_TEXT
from nlk_net.protocol.replies import (
    DeviceCode,
    Devices,
    Events,
    Games,
    LadderGame,
    Listing,
    Reply,
    SignInRequests,
    Standings,
    StoredGame,
    TableInfo,
    Tables,
)
from nlk_net.text import harmless

_MOST_NAMES = 2000
_MOST_QUEUED = 100
_MOST_COLUMNS = 10
_MOST_RULES = 32
_MOST_LATEST_GAMES = 20
_LARGEST_INTEGER = 2**63 - 1
_BYTES_PER_VALUE = 50  # Python spends about this much on a small object.

_as_json = msgspec.json.Encoder().encode


class Excessive(ValueError):
    """A message is larger than any real host's. The text says what in it is too large."""


def footprint(reply: Message) -> int:
    """Return roughly how many bytes of memory a message takes."""
    data = _as_json(reply)
    values = data.count(b",") + 1
    return len(data) + _BYTES_PER_VALUE * values


def is_plain(reply: Reply) -> bool:
    """Return whether every text in the message is printable ASCII, which needs no cleaning."""
    text = _as_json(reply).decode()
    # JSON writes most control characters with a backslash.
    return text.isascii() and text.isprintable() and "\\" not in text


def made_safe(reply: Reply) -> Reply:
    """Return the message with harmless texts and plain rules. Raises `Excessive`."""
    safe: Reply = _safe_value(reply)
    if isinstance(safe, TableInfo):
        safe.queue = safe.queue[:_MOST_QUEUED]
    _check_sizes(safe)
    return safe


def _safe_value(value: Any) -> Any:
    if isinstance(value, str):
        if len(value) > MAX_REPLY_TEXT:
            raise Excessive(f"a text has over {MAX_REPLY_TEXT} characters")
        return harmless(value)
    if isinstance(value, int) and abs(value) > _LARGEST_INTEGER:
        raise Excessive("a number is too large")
    if isinstance(value, tuple):
        return tuple(map(_safe_value, value))
    if isinstance(value, dict):
        return _safe_rules(value)
    if isinstance(value, msgspec.Struct):
        fields = msgspec.structs.asdict(value)
        return type(value)(**{name: _safe_value(item) for name, item in fields.items()})
    return value


def _safe_rules(options: dict[str, Any]) -> dict[str, Any]:
    """Return house rules, which are the only maps that have no fixed fields."""
    if len(options) > _MOST_RULES:
        raise Excessive(f"it has over {_MOST_RULES} house rules")
    safe = {}
    for name, value in options.items():
        if len(name) > MAX_REPLY_NAME or (isinstance(value, str) and len(value) > MAX_REPLY_NAME):
            raise Excessive(f"a house rule has over {MAX_REPLY_NAME} characters")
        # A newer host's rule may have any value. A client only needs to see that it is unknown.
        safe[harmless(name)] = _safe_value(value) if isinstance(value, str | int) else "?"
    return safe


def _check_sizes(reply: Reply) -> None:
    names: list[str] = []
    match reply:
        case TableInfo():
            _check_seats(max(reply.size or 0, len(reply.players)))
            names = [reply.table, *reply.queue, *reply.muted, *reply.awaited]
            if reply.key is not None and not re.fullmatch(KEY_PATTERN, reply.key):
                raise Excessive("a table's key is not 32 hexadecimal digits")
            names += [*reply.at_door, *reply.speakers]
            for kicked in reply.kicked:
                names += [kicked.name, kicked.by or ""]
            names += [player.name for player in reply.players]
            names += [standing.name for standing in reply.standings]
        case Tables(tables):
            for table in tables:
                _check_seats(len(table.names))
                names += [table.table, *table.names]
        case Standings(players):
            names = [player.name for player in players]
            for player in players:
                _check_latest(player.latest)
        case Devices(devices):
            if len(devices) > _MOST_QUEUED:
                raise Excessive(f"an account has over {_MOST_QUEUED} devices")
            names = [text for device in devices for text in (device.id, device.label)]
        case DeviceCode(code, name):
            names = [code, name]
        case SignInRequests(requests):
            names = [request.name for request in requests]
        case Listing(rows):
            if any(len(row) > _MOST_COLUMNS for row in rows):
                raise Excessive(f"a row has over {_MOST_COLUMNS} columns")
        case Games(games):
            if len(games) > MAX_GAMES_LISTED:
                raise Excessive(f"it lists over {MAX_GAMES_LISTED} games")
            for game in games:
                _check_seats(max(len(game.names), len(game.levels)))
                names += game.names
        case Events(events) | StoredGame(_, events):
            for event in events:
                if isinstance(event, Dealt):
                    names += event.names
    if len(names) > _MOST_NAMES or any(len(name) > MAX_REPLY_NAME for name in names):
        raise Excessive("it has too many names, or too long a one")


def _check_seats(seats: int) -> None:
    if seats > MAX_PLAYERS:
        raise Excessive(f"a table has over {MAX_PLAYERS} seats")


def _check_latest(games: tuple[LadderGame, ...]) -> None:
    if len(games) > _MOST_LATEST_GAMES or any(len(each.game) > MAX_REPLY_NAME for each in games):
        raise Excessive("an entrant has too many latest games, or one with too long an id")
