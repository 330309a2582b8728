"""The folder of saved games."""

import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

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
    """By default the file is named after the time. It never replaces another."""
    folder.mkdir(parents=True, exist_ok=True)
    # In UTC, so that names sort by age wherever the laptop goes.
    seconds, fraction = divmod(time.time_ns() // 1000, 1_000_000)
    stamp, tries = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds)), 0
    while True:
        stem = name + f"-{tries + 1}" * bool(tries) if name else f"{stamp}-{fraction + tries:06}"
        path = folder / f"{stem}.jsonl"
        try:
            with path.open("xb") as file:
                file.write(encode(events, datetime.now().astimezone(), table, rules, seat, levels))
        except FileExistsError:
            tries += 1
        except OSError:
            path.unlink(missing_ok=True)
            raise
        else:
            return path


def read(path: Path) -> bytes:
    """No more of it than shows that it is too long for a record."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def fingerprint(events: Sequence[Event]) -> str:
    """Not the game's id, which a host with a seed gives again."""
    return digest(msgspec.json.encode(events).decode())[:16]


class Saved(NamedTuple):
    path: Path
    record: Record | None  # None if it cannot be read


def newest_first(folder: Path) -> Iterator[Saved]:
    """Each game once, though two players who share the folder have both saved it."""
    seen = set()
    for path in sorted(folder.glob("*.jsonl"), reverse=True):
        try:
            state_of(record := decode(read(path)))
        except (BadRecord, OSError):
            yield Saved(path, None)
            continue
        if (mark := fingerprint(record.events)) not in seen:
            seen.add(mark)
            yield Saved(path, record)


def state_of(record: Record, events: int | None = None) -> GameState:
    """After that many events, or at the end. It shows unknown rules too. Raises `BadRecord`."""
    assert isinstance(record.events[0], Dealt)
    line = record.lines[0]
    try:
        game = GameState(record.events[0], record.header.seat, record.header.rules)
        for event, line in zip(record.events[:events], record.lines, strict=False):  # noqa: B007
            game.apply(event)
    except (ValueError, LookupError):
        raise BadRecord(line, tr("this cannot follow from the lines before it."), tr) from None
    return game
