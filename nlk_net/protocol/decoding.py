"""From a frame's untrusted bytes to a typed message."""

from itertools import chain
from typing import Any, Literal, get_args

import msgpack
import msgspec

from nlk_net.game.cards import MAX_PLAYERS
from nlk_net.game.events import Dealt, Event
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import wire_type
from nlk_net.protocol.limits import (
    MAX_NESTING,
    MAX_REPLY_ITEMS,
    MAX_REPLY_NAME,
    MAX_REPLY_TEXT,
    MAX_REQUEST_ITEMS,
)
from nlk_net.protocol.replies import Events, Reply, Standings, TableInfo, Tables
from nlk_net.protocol.requests import Move, Request
from nlk_net.text import harmless

REQUEST_TYPES: dict[str, type[Request]] = {wire_type(cls): cls for cls in get_args(Request)}
REPLY_TYPES: dict[str, type[Reply]] = {wire_type(cls): cls for cls in get_args(Reply)}
EVENT_TYPES: dict[str, type[Event]] = {wire_type(cls): cls for cls in get_args(Event)}

_REQUIRED = {
    cls: {field.name for field in msgspec.structs.fields(cls) if field.required}
    for cls in REQUEST_TYPES.values()
}

_MOST_NAMES = 2000
_THREE_PAIRS = b"\x83"
_PLAIN_MOVE_BYTES = 64


class _PlainMove(msgspec.Struct):
    type: Literal["move"]
    turn: int
    move: str


_decode_plain_move = msgspec.msgpack.Decoder(_PlainMove).decode


class BadMessage(Refusal):
    """A map that is no valid message. `re` is its `type`, if it has one."""

    def __init__(self, message: str, re: str | None = None) -> None:
        super().__init__(Code.BAD_MESSAGE, message)
        self.re = re


def decode_plain_move(body: bytes) -> Move | None:
    """A fast path, as nearly every request is a move. None for all that it does not know."""
    # A short map of just `type`, `turn` and `move` cannot break a limit, and needs no normalising.
    if len(body) <= _PLAIN_MOVE_BYTES and body[:1] == _THREE_PAIRS:
        try:
            plain = _decode_plain_move(body)
            return Move(plain.turn, plain.move)
        except (msgspec.MsgspecError, ValueError):
            pass
    return None


def decode_request(body: bytes) -> Request:
    """Raises `Refusal`."""
    fields = unpack(body, MAX_REQUEST_ITEMS, levels=2)  # no request has a field that lies deeper
    kind = fields.get("type")
    if not isinstance(kind, str):
        raise BadMessage("Every message needs the text field `type`.")
    cls = REQUEST_TYPES.get(kind)
    if cls is None:
        kind = harmless(kind[:40])
        raise BadMessage(f"Unknown `type` {kind!r}. Use one of {', '.join(REQUEST_TYPES)}.", kind)
    # Clients in languages such as Go send "" or 0 for a field that they do not set.
    for name in [name for name, value in fields.items() if value == ""]:
        if name not in _REQUIRED[cls]:
            del fields[name]
    for name in ("players", "match"):
        if fields.get(name) == 0 and fields[name] is not False:
            del fields[name]
    if fields.get("rules") == []:
        del fields["rules"]
    elif isinstance(rules := fields.get("rules"), dict):
        fields["rules"] = {name: value for name, value in rules.items() if value != ""}
    try:
        return msgspec.convert(fields, cls)
    except msgspec.ValidationError as error:
        # msgspec would quote the cut's regular expression.
        fault = "`cut` is up to 64 ASCII letters and digits." if "$.cut" in str(error) else error
        raise BadMessage(f"Bad `{kind}`: {fault}", kind) from None


def decode_reply(body: bytes) -> Reply | None:
    """None for a type that this version does not know. Raises `Refusal`."""
    fields = unpack(body, MAX_REPLY_ITEMS)
    kind = fields.get("type")
    if not isinstance(kind, str):
        raise BadMessage("A message has no `type`.")
    if kind not in REPLY_TYPES:
        return None
    if isinstance(events := fields.get("events"), list):
        fields["events"] = [event for event in events if not _is_unknown_event(event)]
    try:
        reply = msgspec.convert(fields, REPLY_TYPES[kind])
    except msgspec.ValidationError as error:
        raise BadMessage(f"Bad `{kind}`: {str(error)[:200]}", kind) from None
    if fault := _absurd(reply, len(body)):
        raise BadMessage(f"Bad `{kind}`: {fault}.", kind)
    return reply


def _absurd(reply: Reply, size: int) -> str:
    """What no host sends, and would cost a client much time or memory to show."""
    if size > MAX_REPLY_TEXT and _longest_text(msgspec.to_builtins(reply)) > MAX_REPLY_TEXT:
        return f"a text has over {MAX_REPLY_TEXT} characters"
    names: list[str] = []
    match reply:
        case TableInfo() if max(reply.size or 0, len(reply.players)) > MAX_PLAYERS:
            return f"a table has over {MAX_PLAYERS} seats"
        case TableInfo():
            names = [*(p.name for p in reply.players), *(s.name for s in reply.standings)]
            names += [reply.table, *reply.queue, *reply.muted]
        case Tables(tables):
            names = [name for table in tables for name in (table.table, *table.names)]
        case Standings(players):
            names = [player.name for player in players]
        case Events((Dealt() as dealt, *_)):
            names = list(dealt.names)
    if len(names) > _MOST_NAMES or any(len(name) > MAX_REPLY_NAME for name in names):
        return "it has too many names, or too long a one"
    return ""


def _longest_text(value: Any) -> int:
    if isinstance(value, str):
        return len(value)
    parts = [*value, *value.values()] if isinstance(value, dict) else value
    return max(map(_longest_text, parts), default=0) if isinstance(parts, list | tuple) else 0


def _is_unknown_event(event: object) -> bool:
    kind = event.get("type") if isinstance(event, dict) else None
    return isinstance(kind, str) and kind not in EVENT_TYPES


def unpack(body: bytes, max_items: int, levels: int = MAX_NESTING) -> dict[str, Any]:
    """With that many levels normalised. Raises `Refusal`."""
    try:
        # Without these caps, a short frame can claim huge arrays and have them allocated.
        unpacked = msgpack.unpackb(
            body,
            max_array_len=min(max_items, len(body)),
            max_map_len=min(max_items, len(body)),
            strict_map_key=False,
            ext_hook=_read_ext,
        )
    except (ValueError, TypeError, RecursionError, msgpack.UnpackException):
        unpacked = None
    if not isinstance(unpacked, dict):
        raise Refusal(
            Code.BAD_FRAME,
            f"A frame must hold one msgpack map, with text in UTF-8, at most {max_items} items "
            f"in an array or map, and at most {MAX_NESTING} levels.",
        )
    nested: list[Any] = [unpacked]
    for _ in range(MAX_NESTING):
        items = chain.from_iterable(
            c.values() if type(c) is dict else c for c in filter(None, nested)
        )
        if not (nested := [item for item in items if type(item) in (dict, list)]):
            break
    else:
        raise Refusal(Code.BAD_FRAME, f"A frame may nest at most {MAX_NESTING} levels deep.")
    fields: dict[str, Any] = _normalise(unpacked, levels)
    return fields


def _read_ext(code: int, _data: bytes) -> object:
    """Ext 0 is JavaScript's `undefined`. No other has a meaning, so none fits any field."""
    return None if code == 0 else ...


def _normalise(value: Any, levels: int) -> Any:
    """Undo the ways in which msgpack libraries differ."""
    kind = type(value)
    if kind is float and value.is_integer():
        return int(value)
    if kind is bytes:
        try:
            return value.decode()
        except UnicodeDecodeError:
            return ...
    if not levels or (kind is not dict and kind is not list):
        return value
    if kind is list:
        return [_normalise(item, levels - 1) for item in value]
    return {
        name: _normalise(item, levels - 1)
        for key, item in value.items()
        if item is not None and type(name := _normalise(key, 0)) is str
    }
