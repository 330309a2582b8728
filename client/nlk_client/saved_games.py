"""The folder of saved games."""

import time
from datetime import datetime
from pathlib import Path
from typing import Any

from nlk_client.i18n import tr
from nlk_client.state.game import GameState
from nlk_net.game.events import Dealt, Event
from nlk_net.game.record import BadRecord, Record, encode


def save(
    folder: Path, events: list[Event], table: str, rules: dict[str, Any], seat: int | None
) -> Path:
    """The file's name holds nothing that a host or a player chose."""
    folder.mkdir(parents=True, exist_ok=True)
    # In UTC, so that names sort by age wherever the laptop goes.
    seconds, fraction = divmod(time.time_ns() // 1000, 1_000_000)
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
    while True:
        path = folder / f"{stamp}-{fraction:06}.jsonl"
        try:
            with path.open("xb") as file:
                file.write(encode(events, datetime.now().astimezone(), table, rules, seat))
        except FileExistsError:
            fraction += 1
        except OSError:
            path.unlink(missing_ok=True)
            raise
        else:
            return path


def newest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.jsonl"), reverse=True)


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
