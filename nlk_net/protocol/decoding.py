"""From a frame's untrusted bytes to a typed message.

Decoding has three steps. First the bytes are unpacked, within limits on size and depth, so that no
frame can take much time or memory. Then the values are normalised, because clients are written in
many languages, whose libraries disagree: one sends 3.0 for 3, another bytes for text, or nil for a
field that is not set. Last, msgspec checks the result against the message's type. A host's
message then goes through `reply_checks.py`.
"""

from collections.abc import Sized
from typing import Any, Literal, get_args

import msgpack
import msgspec

from nlk_net.game.events import Dealt, Event
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import wire_type
from nlk_net.protocol.limits import (
    MAX_NESTING,
    MAX_REPLY_ITEMS,
    MAX_REPLY_TEXT,
    MAX_REQUEST_BYTES,
    MAX_REQUEST_ITEMS,
)
from nlk_net.protocol.replies import Events, Prompt, Reply
from nlk_net.protocol.reply_checks import Excessive, is_plain, made_safe
from nlk_net.protocol.requests import Move, Request
from nlk_net.text import harmless

REQUEST_TYPES: dict[str, type[Request]] = {wire_type(cls): cls for cls in get_args(Request)}
REPLY_TYPES: dict[str, type[Reply]] = {wire_type(cls): cls for cls in get_args(Reply)}
EVENT_TYPES: dict[str, type[Event]] = {wire_type(cls): cls for cls in get_args(Event)}

_REQUIRED = {
    cls: {field.name for field in msgspec.structs.fields(cls) if field.required}
    for cls in REQUEST_TYPES.values()
}

_THREE_PAIRS = b"\x83"  # In msgpack, a map of three pairs starts with this byte.
_PLAIN_MOVE_BYTES = 64
_UNREADABLE = object()  # It replaces a value that fits no field.


class _PlainMove(msgspec.Struct):
    type: Literal["move"]
    turn: int
    move: str


_decode_plain_move = msgspec.msgpack.Decoder(_PlainMove).decode
_decode_move_or_prompt = msgspec.msgpack.Decoder(Events | Prompt).decode


class BadMessage(Refusal):
    """A map that is no valid message. `re` is its `type`, if it has one."""

    def __init__(self, message: str, re: str | None = None) -> None:
        super().__init__(Code.BAD_MESSAGE, message)
        self.re = re


def decode_plain_move(body: bytes) -> Move | None:
    """Return the request if it is a move in its simplest form, and otherwise None.

    This is a fast path, since nearly every request is a move.
    """
    # A short map of just `type`, `turn` and `move` cannot break a limit, and needs no normalising.
    if len(body) <= _PLAIN_MOVE_BYTES and body[:1] == _THREE_PAIRS:
        try:
            plain = _decode_plain_move(body)
            return Move(plain.turn, plain.move)
        except (msgspec.MsgspecError, ValueError):
            pass
    return None


def decode_request(body: bytes) -> Request:
    """Return the request in a frame's body. Raises `Refusal`."""
    fields = unpack(body, MAX_REQUEST_ITEMS, levels=2)  # No request has a field that lies deeper.
    kind = fields.get("type")
    if not isinstance(kind, str):
        raise BadMessage("Every message needs the text field `type`.")
    cls = REQUEST_TYPES.get(kind)
    if cls is None:
        kind = harmless(kind[:40])
        raise BadMessage(f"Unknown `type` {kind!r}. Use one of {', '.join(REQUEST_TYPES)}.", kind)
    _drop_unset_fields(fields, _REQUIRED[cls])
    try:
        return msgspec.convert(fields, cls)
    except msgspec.ValidationError as error:
        fault = str(error)
        if "$.cut" in fault:  # msgspec would quote the cut's regular expression.
            fault = "`cut` is up to 64 ASCII letters and digits."
        elif "$.key" in fault and "regex" in fault:
            fault = "`key` is 32 random hexadecimal digits in lower case."
        raise BadMessage(f"Bad `{kind}`: {fault}", kind) from None


def _drop_unset_fields(fields: dict[str, Any], required: set[str]) -> None:
    """Drop the "", 0 or [] that a client in a language such as Go sends for a field not set."""
    for name, value in list(fields.items()):
        if value == "" and name not in required:
            del fields[name]
    for name in ("players", "match"):
        if fields.get(name) == 0 and fields[name] is not False:  # In Python, False == 0.
            del fields[name]
    rules = fields.get("rules")
    if rules == []:
        del fields["rules"]
    elif isinstance(rules, dict):
        fields["rules"] = {name: value for name, value in rules.items() if value != ""}


def decode_reply(body: bytes) -> Reply | None:
    """Return the reply, or None if this version does not know its type. Raises `Refusal`."""
    if plain := _decode_plain_reply(body):
        return plain
    fields = unpack(body, MAX_REPLY_ITEMS)
    kind = fields.get("type")
    if not isinstance(kind, str):
        raise BadMessage("A message has no `type`.")
    if kind not in REPLY_TYPES:
        return None
    if isinstance(events := fields.get("events"), list):
        fields["events"] = [event for event in events if not _is_unknown_event(event)]
    try:
        return made_safe(msgspec.convert(fields, REPLY_TYPES[kind]))
    except msgspec.ValidationError as error:
        raise BadMessage(f"Bad `{kind}`: {harmless(str(error)[:200])}", kind) from None
    except Excessive as error:
        raise BadMessage(f"Bad `{kind}`: {error}.", kind) from None


def _decode_plain_reply(body: bytes) -> Reply | None:
    """Return the reply if it is a move or a prompt that needs no cleaning, and otherwise None.

    This is a fast path, since nearly every reply is one.
    """
    if len(body) > MAX_REPLY_TEXT:
        return None
    try:
        reply: Events | Prompt = _decode_move_or_prompt(body)
    except (msgspec.MsgspecError, ValueError, TypeError, RecursionError):
        return None
    # A deal has names and house rules, which have limits of their own.
    if isinstance(reply, Events) and Dealt in map(type, reply.events):
        return None
    return reply if is_plain(reply) else None


def _is_unknown_event(event: object) -> bool:
    kind = event.get("type") if isinstance(event, dict) else None
    return isinstance(kind, str) and kind not in EVENT_TYPES


def unpack(body: bytes, max_items: int, levels: int = MAX_NESTING) -> dict[str, Any]:
    """Return the map in a frame's body, normalised down to `levels`. Raises `Refusal`."""
    count_items = None
    try:
        if len(body) > MAX_REQUEST_BYTES:
            # Only a host's frame is so large. This fails, at no cost, if it claims missing items.
            msgspec.msgpack.decode(body, type=msgspec.Raw)
            count_items = _ItemCounter(max_items)
        # Without these caps, a short frame can claim huge arrays and have them allocated.
        unpacked = msgpack.unpackb(
            body,
            max_array_len=min(max_items, len(body)),
            max_map_len=min(max_items, len(body)),
            strict_map_key=False,
            ext_hook=_read_ext,
            list_hook=count_items,
            object_hook=count_items,
        )
    except (ValueError, TypeError, RecursionError, msgpack.UnpackException, msgspec.DecodeError):
        unpacked = None
    if not isinstance(unpacked, dict):
        raise Refusal(
            Code.BAD_FRAME,
            f"A frame must hold one msgpack map, with text in UTF-8, at most {max_items} items "
            f"in an array or map, and at most {MAX_NESTING} levels.",
        )
    if _nests_too_deep(unpacked):
        raise Refusal(Code.BAD_FRAME, f"A frame may nest at most {MAX_NESTING} levels deep.")
    fields: dict[str, Any] = _normalise(unpacked, levels)
    return fields


class _ItemCounter:
    """It stops the unpacking of a frame whose arrays and maps have too many items together."""

    def __init__(self, most: int) -> None:
        self._left = most

    def __call__(self, container: Sized) -> Sized:
        self._left -= len(container) + 1
        if self._left < 0:
            raise ValueError("too many items")
        return container


def _nests_too_deep(unpacked: dict[Any, Any]) -> bool:
    """Return whether the nesting is too deep.

    It goes level by level, since recursion could overflow the stack.
    """
    containers: list[Any] = [unpacked]
    for _ in range(MAX_NESTING):
        items: list[Any] = []
        for container in filter(None, containers):
            items.extend(container.values() if type(container) is dict else container)
        containers = [item for item in items if type(item) in (dict, list)]
        if not containers:
            return False
    return True


def _read_ext(code: int, _data: bytes) -> object:
    """Return None for ext 0, which is JavaScript's `undefined`. No other ext has a meaning."""
    return None if code == 0 else _UNREADABLE


def _normalise(value: Any, levels: int) -> Any:
    """Undo the ways in which msgpack libraries differ."""
    kind = type(value)
    if kind is float and value.is_integer():
        return int(value)
    if kind is bytes:
        try:
            return value.decode()
        except UnicodeDecodeError:
            return _UNREADABLE
    if not levels or (kind is not dict and kind is not list):
        return value
    if kind is list:
        return [_normalise(item, levels - 1) for item in value]
    fields = {}
    for key, item in value.items():
        if item is not None:  # A nil counts as a field that is left out.
            name = _normalise(key, 0)
            if type(name) is str:
                fields[name] = _normalise(item, levels - 1)
    return fields
