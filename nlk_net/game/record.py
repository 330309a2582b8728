"""One finished game as JSON Lines: a header, then each event as the protocol has it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.game.events import Dealt, Ended, Event
from nlk_net.text import Say, decode_text

FORMAT = "nlk-game"
VERSION = 1
MAX_BYTES = 4 * 1024 * 1024  # far more than a game needs


class BadRecord(ValueError):
    """The message names the line, and says what is wrong with it."""

    def __init__(self, line: int, reason: str, say: Say = str.format) -> None:
        super().__init__(say("line {line}: {reason}", line=line, reason=reason))


class _Stamp(msgspec.Struct):
    """The part of a header that every version has."""

    format: str
    version: int


class Header(_Stamp):
    ended_at: datetime
    table: str
    rules: dict[str, Any]
    seat: int | None = None  # of whoever saved it
    levels: tuple[str, ...] = ()  # by seat: a house bot's level, "bot" or "person"


_EVENT_DECODER = msgspec.json.Decoder(Event)


@dataclass(frozen=True)
class Record:
    header: Header
    events: list[Event]
    lines: list[int]  # where each event stands in its file


def encode(
    events: list[Event],
    ended_at: datetime,
    table: str,
    rules: dict[str, Any],
    seat: int | None,
    levels: Sequence[str] = (),
) -> bytes:
    """Return the bytes of a record's file."""
    header = Header(
        FORMAT, VERSION, ended_at.replace(microsecond=0), table, rules, seat, tuple(levels)
    )
    fields = msgspec.structs.asdict(header)
    if not levels:
        del fields["levels"]
    return b"".join(msgspec.json.encode(line) + b"\n" for line in [fields, *events])


def decode(data: bytes, say: Say = str.format) -> Record:
    """Return the record in a file's bytes. Raises `BadRecord`.

    It must run from a deal to an end, but the moves between those are not checked.
    """
    if len(data) > MAX_BYTES:
        raise BadRecord(1, say("a game record has at most {n} MiB.", n=MAX_BYTES >> 20), say)
    lines = _lines_by_number(data, say)
    header_number = min(lines, default=1)
    header = _header(header_number, lines.pop(header_number, ""), say)
    events = [_event(number, line, say) for number, line in lines.items()]
    if events and not _is_deal(events[0]):
        raise BadRecord(min(lines), say("this cannot follow from the lines before it."), say)
    if not (events and isinstance(events[-1], Ended)):
        last_number = max(lines, default=header_number)
        raise BadRecord(last_number, say("the record stops before the game ends."), say)
    return Record(header, events, list(lines))


def _event(number: int, line: str, say: Say) -> Event:
    try:
        event: Event = _EVENT_DECODER.decode(line)
    except (msgspec.MsgspecError, RecursionError) as error:
        reason = say("this is no event ({detail}).", detail=str(error)[:80])
        raise BadRecord(number, reason, say) from None
    return event


def _is_deal(event: Event) -> bool:
    return (
        isinstance(event, Dealt)
        and MIN_PLAYERS <= len(event.names) == len(event.cards) == len(event.cuts) <= MAX_PLAYERS
        and 0 <= event.dealer < len(event.names)
    )


def _lines_by_number(data: bytes, say: Say) -> dict[int, str]:
    """Return the lines that are not blank."""
    try:
        text = decode_text(data)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadRecord(line, say("this is not UTF-8. Save the file as UTF-8."), say) from None
    # `splitlines` would also break at characters that a name may hold.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return {number: line.strip() for number, line in enumerate(lines, 1) if line.strip()}


def _header(number: int, line: str, say: Say) -> Header:
    reason = say("this is not the header of an NLK game record.")
    try:
        stamp = msgspec.json.decode(line, type=_Stamp)
        if (stamp.format, stamp.version) == (FORMAT, VERSION):
            return msgspec.json.decode(line, type=Header)
        if stamp.format == FORMAT and stamp.version > VERSION:
            reason = say("a newer nlk wrote this record. Upgrade nlk to read it.")
    except (msgspec.MsgspecError, RecursionError) as error:
        if FORMAT in line:
            reason = say("the header is damaged ({detail}).", detail=str(error)[:80])
    raise BadRecord(number, reason, say)
