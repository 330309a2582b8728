"""One game as JSON Lines: a header, then each event as the protocol has it.

A player may leave before a game ends. Such a record has a format name of its own, so that a program
which expects every record to run from the deal to the end never mistakes it for one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.game.events import Dealt, Ended, Event, Out
from nlk_net.text import Say, decode_text

FORMAT = "nlk-game"
UNFINISHED_FORMAT = "nlk-game-unfinished"
VERSION = 1
MAX_BYTES = 4 * 1024 * 1024  # A game needs far less.


class BadRecord(ValueError):
    """A record is faulty. The message names the line, and says what is wrong with it."""

    def __init__(self, line: int, reason: str, say: Say = str.format) -> None:
        super().__init__(say("line {line}: {reason}", line=line, reason=reason))


class NewerRecord(BadRecord):
    """A later version of nlk wrote the record."""


class _Stamp(msgspec.Struct, omit_defaults=True):
    """The part of a header that every version has."""

    format: str
    version: int


class Header(_Stamp):
    ended_at: datetime
    table: str
    rules: dict[str, Any]
    seat: int | None = None  # Whoever saved the game had this seat.
    levels: tuple[str, ...] = ()  # Each seat has a house bot's level, "bot" or "person".
    player: str = ""  # The player asked for this name, to which the host may have added a number.
    ended: Ended | None = None  # The host may tell us later how an unfinished record's game ended.


_HEADER_DECODER = msgspec.json.Decoder(Header)
_EVENT_DECODER = msgspec.json.Decoder(Event)
_ENCODER = msgspec.json.Encoder()


@dataclass(frozen=True)
class Record:
    header: Header
    events: list[Event]
    lines: Sequence[int] = ()  # Each event has the number of its line in the file.

    @property
    def dealt(self) -> Dealt:
        assert isinstance(self.events[0], Dealt)
        return self.events[0]

    @property
    def finished(self) -> bool:
        """Return whether the events run to the game's end."""
        return isinstance(self.events[-1], Ended)

    @property
    def ended(self) -> Ended | None:
        """Return how the game ended, or None if that is not known."""
        last = self.events[-1]
        return last if isinstance(last, Ended) else self.header.ended

    @property
    def lost(self) -> bool:
        """Return whether whoever saved the game is known to have lost it."""
        seat, ended = self.header.seat, self.ended
        return seat is not None and ended is not None and ended.loser == seat

    @property
    def has_result(self) -> bool:
        """Return whether it is known how the game went for whoever saved it."""
        return self.ended is not None or self.has_all_moves_of(self.header.seat)

    def has_all_moves_of(self, seat: int | None) -> bool:
        return self.finished or (seat is not None and Out(seat) in self.events)

    def encode(self) -> bytes:
        """Return the bytes of the record's file."""
        # A watcher's seat is written as null, though the other defaults are left out.
        header = msgspec.to_builtins(self.header)
        header.setdefault("seat", None)
        return _ENCODER.encode_lines([header, *self.events])


def new_record(
    events: Sequence[Event],
    ended_at: datetime,
    table: str,
    rules: dict[str, Any],
    seat: int | None,
    levels: Sequence[str] = (),
    player: str = "",
) -> Record:
    name = FORMAT if isinstance(events[-1], Ended) else UNFINISHED_FORMAT
    header = Header(name, VERSION, ended_at, table, rules, seat, tuple(levels), player)
    return Record(header, list(events))


def encode(
    events: list[Event],
    ended_at: datetime,
    table: str,
    rules: dict[str, Any],
    seat: int | None,
    levels: Sequence[str] = (),
) -> bytes:
    """Return the bytes of a record's file, dated to the second."""
    return new_record(events, ended_at.replace(microsecond=0), table, rules, seat, levels).encode()


def decode(data: bytes, say: Say = str.format) -> Record:
    """Return the record in a file's bytes. Raises `BadRecord`.

    It must run from a deal to an end, unless its header says that it is unfinished. The moves are
    not checked.
    """
    if len(data) > MAX_BYTES:
        raise BadRecord(1, say("a game record has at most {n} MiB.", n=MAX_BYTES >> 20), say)
    header_number = 1
    record = _decode_tidy(data)
    if record is None:
        lines = _lines_by_number(data, say)
        if not lines:
            raise BadRecord(1, say("the file is empty."), say)
        header_number = min(lines)
        header = _header(header_number, lines.pop(header_number, ""), say)
        record = Record(header, _events(lines, say), list(lines))
    _check_outline(record, header_number, say)
    return record


def _decode_tidy(data: bytes) -> Record | None:
    """Return the record if its bytes are as nlk writes them, or else None.

    This is a fast path for reading thousands of records. It cannot name the line of a fault.
    """
    first_line, _, rest = data.partition(b"\n")
    try:
        header = _HEADER_DECODER.decode(first_line)
        events = _EVENT_DECODER.decode_lines(rest)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return None
    if header.format not in (FORMAT, UNFINISHED_FORMAT) or header.version != VERSION:
        return None
    if rest.count(b"\n") != len(events) or not rest.endswith(b"\n"):
        return None
    return Record(header, events, range(2, 2 + len(events)))


def _check_outline(record: Record, header_number: int, say: Say) -> None:
    """Check the first and last events, and the seats of whoever saved and whoever lost."""
    header, events, lines = record.header, record.events, record.lines
    if events and not _is_deal(events[0]):
        raise BadRecord(lines[0], say("this cannot follow from the lines before it."), say)
    if not events or (header.format == FORMAT and not record.finished):
        last_number = max(lines, default=header_number)
        raise BadRecord(last_number, say("the record stops before the game ends."), say)
    seats = (None, *range(len(record.dealt.names)))
    if header.seat not in seats:
        raise BadRecord(header_number, say("the game has no such seat."), say)
    if record.ended and record.ended.loser not in seats:
        number = lines[-1] if record.finished else header_number
        raise BadRecord(number, say("the game has no such seat."), say)


def _events(lines: dict[int, str], say: Say) -> list[Event]:
    events: list[Event] = []
    try:
        for line in lines.values():
            events.append(_EVENT_DECODER.decode(line))
    except (msgspec.MsgspecError, RecursionError) as error:
        reason = say("this is no event ({detail}).", detail=str(error)[:80])
        raise BadRecord(list(lines)[len(events)], reason, say) from None
    return events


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
    return {number: line for number, line in enumerate(map(str.strip, lines), 1) if line}


def _header(number: int, line: str, say: Say) -> Header:
    reason = say("this is not the header of an NLK game record.")
    try:
        stamp = msgspec.json.decode(line, type=_Stamp)
        if stamp.format in (FORMAT, UNFINISHED_FORMAT):
            if stamp.version == VERSION:
                return _HEADER_DECODER.decode(line)
            if stamp.version > VERSION:
                reason = say("a newer nlk wrote this record. Upgrade nlk to read it.")
                raise NewerRecord(number, reason, say)
    except (msgspec.MsgspecError, RecursionError) as error:
        if FORMAT in line:
            reason = say("the header is damaged ({detail}).", detail=str(error)[:80])
    raise BadRecord(number, reason, say)
