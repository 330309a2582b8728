"""One finished game as JSON Lines: a header, then each event as the protocol has it."""

import codecs
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from nlk_client.i18n import tr
from nlk_client.state.client import ClientState
from nlk_client.state.game import GameState
from nlk_net.game.events import Dealt, Event

FORMAT = "nlk-game"
VERSION = 1


class BadRecord(Exception):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(tr("line {line}: {reason}", line=line, reason=reason))


class _Stamp(msgspec.Struct):
    format: str
    version: int


class Header(_Stamp):
    ended_at: datetime
    table: str
    rules: dict[str, Any]
    seat: int | None = None  # of whoever saved it


@dataclass(frozen=True)
class Record:
    header: Header
    events: list[Event]
    lines: list[int]  # where each event stands in its file

    def after(self, count: int) -> GameState:
        """The game when that many events have happened. Raises `BadRecord`."""
        line = self.lines[0]
        try:
            dealt = self.events[0]
            if not isinstance(dealt, Dealt):
                raise ValueError("no deal")
            game = GameState(dealt, self.header.seat, self.header.rules)
            for event, line in zip(self.events[:count], self.lines, strict=False):  # noqa: B007
                game.apply(event)
        except (ValueError, LookupError):
            raise BadRecord(line, tr("this cannot follow from the lines before it.")) from None
        return game

    @property
    def end(self) -> GameState:
        return self.after(len(self.events))


def record_of(state: ClientState) -> Record:
    assert state.game
    assert state.table
    return new_record(state.table.table, state.game.options, state.game.seat, state.game.events)


def new_record(table: str, rules: dict[str, Any], seat: int | None, events: list[Event]) -> Record:
    now = datetime.now().astimezone().replace(microsecond=0)
    header = Header(FORMAT, VERSION, now, table, rules, seat)
    return Record(header, events, list(range(2, len(events) + 2)))


def encode(record: Record) -> bytes:
    return b"".join(msgspec.json.encode(line) + b"\n" for line in [record.header, *record.events])


def decode(data: bytes) -> Record:
    """Raises `BadRecord`. What an editor does to a file makes no difference."""
    numbered = [(n, line) for n, raw in enumerate(_lines(data), 1) if (line := raw.strip())]
    (first, head), *rest = numbered or [(1, "")]
    header = _header(first, head)
    events = []
    for number, line in rest:
        try:
            events.append(msgspec.json.decode(line, type=Event))
        except (msgspec.MsgspecError, RecursionError) as error:
            reason = tr("this is no event ({detail}).", detail=str(error)[:80])
            raise BadRecord(number, reason) from None
    record = Record(header, events, [number for number, _ in rest])
    if not (events and record.end.ended):
        raise BadRecord(numbered[-1][0], tr("the record stops before the game ends."))
    return record


def _lines(data: bytes) -> list[str]:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadRecord(line, tr("this is not UTF-8. Save the file as UTF-8.")) from None
    # Not `splitlines`, which also breaks at characters that a name may hold.
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _header(number: int, line: str) -> Header:
    try:
        stamp = msgspec.json.decode(line, type=_Stamp)
        if stamp.format == FORMAT and stamp.version > VERSION:
            raise BadRecord(number, tr("a newer nlk wrote this record. Upgrade nlk to read it."))
        if (stamp.format, stamp.version) == (FORMAT, VERSION):
            return msgspec.json.decode(line, type=Header)
    except (msgspec.MsgspecError, RecursionError):
        pass
    raise BadRecord(number, tr("this is not the header of an NLK game record."))
