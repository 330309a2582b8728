"""The folder of saved games."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from nlk_client.i18n import tr
from nlk_client.state.game import GameState
from nlk_net.game.events import Dealt, Event
from nlk_net.game.record import MAX_BYTES, BadRecord, Record, decode, encode
from nlk_net.game.shuffle import digest


def save(
    folder: Path,
    events: list[Event],
    table: str,
    rules: dict[str, Any],
    seat: int | None,
    levels: Sequence[str] = (),
    *,
    name: str = "",
) -> Path:
    """Write a finished game to a new file, and return its path. Raises `OSError`.

    The file is called `name`, or else after the time. It never replaces another.
    """
    folder.mkdir(parents=True, exist_ok=True)
    data = encode(events, datetime.now().astimezone(), table, rules, seat, levels)
    stems = _numbered_stems(name) if name else _time_stems()
    while True:
        path = folder / f"{next(stems)}.jsonl"
        try:
            with path.open("xb") as file:
                file.write(data)
        except FileExistsError:
            continue
        except OSError:
            path.unlink(missing_ok=True)
            raise
        return path


def _numbered_stems(name: str) -> Iterator[str]:
    yield name
    for number in count(2):
        yield f"{name}-{number}"


def _time_stems() -> Iterator[str]:
    """Yield names for this microsecond and the following ones."""
    seconds, first_microsecond = divmod(time.time_ns() // 1000, 1_000_000)
    # The time is in UTC, so that the names sort by age wherever the laptop goes.
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
    for microsecond in count(first_microsecond):
        yield f"{stamp}-{microsecond:06}"


def read(path: Path) -> bytes:
    """Return a file's bytes, up to one more than a record may have. Raises `OSError`."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def fingerprint(events: Sequence[Event]) -> str:
    """Return what identifies a game. Its id does not, since a host with a seed repeats its ids."""
    return digest(msgspec.json.encode(events).decode())[:16]


@dataclass(frozen=True)
class SavedGame:
    path: Path
    record: Record
    final_state: GameState


@dataclass(frozen=True)
class UnreadableGame:
    path: Path


def newest_first(folder: Path) -> Iterator[SavedGame | UnreadableGame]:
    """Yield each game once, even if two players who share the folder have both saved it."""
    seen = set()
    for path in sorted(folder.glob("*.jsonl"), reverse=True):
        try:
            record = decode(read(path))
            final_state = state_of(record)
        except (BadRecord, OSError):
            yield UnreadableGame(path)
            continue
        identity = fingerprint(record.events)
        if identity not in seen:
            seen.add(identity)
            yield SavedGame(path, record, final_state)


def state_of(record: Record, events: int | None = None) -> GameState:
    """Return the state after that many events, or else at the end. Raises `BadRecord`.

    This works even for a game under house rules that this version does not know.
    """
    assert isinstance(record.events[0], Dealt)
    line = record.lines[0]
    try:
        game = GameState(record.events[0], record.header.seat, record.header.rules)
        for index, event in enumerate(record.events[:events]):
            line = record.lines[index]
            game.apply(event)
    except (ValueError, LookupError):
        raise BadRecord(line, tr("this cannot follow from the lines before it."), tr) from None
    return game
