"""The folder of saved games, which any number of clients may share.

A file is never changed. It appears whole under a name of its own, so a client that is killed leaves
no half of a record, and no client needs a lock. A player's game is saved more than once: at the
deal, when they go out, and at the end. Each time a new file is written first, and only then are the
unfinished records deleted that it makes needless. A kill between the two steps leaves both, so
whoever reads the folder takes the fullest record of each game and seat.

A file's name ends in a tag for its game and seat, by which a writer finds the earlier records
without opening the whole folder. A reader goes by the content alone, so files may be renamed.
"""

import os
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from nlk_client.i18n import tr
from nlk_client.state.game import GameState
from nlk_net.game.events import Dealt, Event
from nlk_net.game.record import MAX_BYTES, BadRecord, NewerRecord, Record, decode, new_record
from nlk_net.game.shuffle import digest
from nlk_net.io.files import Newer, write_atomically

WATCHED_KEPT = 100
_USUAL_BYTES = 32 * 1024
_WATCHED_FOLDER = "watched"
_FINISHED = ".jsonl"
_UNFINISHED = ".unfinished"
_OWN_NAME = re.compile(r"\d{8}-\d{6}-\d{6}-[0-9a-f]{12}\.jsonl")


@dataclass(frozen=True, eq=False)
class SavedGame:
    path: Path
    record: Record

    @property
    def date(self) -> datetime:
        """Return the record's date in a form that can be compared with any other."""
        date = self.record.header.ended_at
        return date if date.tzinfo else date.replace(tzinfo=UTC)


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
    record = new_record(events, datetime.now().astimezone(), table, rules, seat, levels)
    return _write(folder, record, _numbered_stems(name) if name else _time_stems(record))


def save_played(folder: Path, record: Record) -> None:
    """Save what a player knows of their game, unless as much is saved. Raises `OSError`."""
    earlier = records_of_same_game(folder, record)
    for saved in earlier:
        same_events = saved.record.events == record.events
        if _fullness(saved.record) > _fullness(record):
            return
        if same_events and _fullness(saved.record) == _fullness(record):
            return
    _write(folder, record, _time_stems(record), durable=record.has_result)
    delete_unfinished(earlier)


def save_watched(folder: Path, record: Record) -> None:
    """Save a watched game, and delete the oldest ones past the limit. Raises `OSError`."""
    # They have a folder of their own, so that nothing is deleted which a release has saved.
    folder = folder / _WATCHED_FOLDER
    if records_of_same_game(folder, record):
        return
    path = _write(folder, record, _time_stems(record))
    others = sorted(filter(_OWN_NAME.fullmatch, _file_names(folder)), reverse=True)
    for name in others[WATCHED_KEPT:]:
        if name != path.name:
            with suppress(OSError):
                (folder / name).unlink()


def delete_unfinished(games: Iterable[SavedGame]) -> None:
    for saved in games:
        if not saved.record.finished:
            with suppress(OSError):
                saved.path.unlink()


def records_of(folder: Path, game_id: str, seat: int | None) -> list[SavedGame]:
    """Return the records that were saved for a game's id and a seat. Raises `OSError`."""
    tag = _tag(game_id, seat)
    found = []
    for name in sorted(_file_names(folder)):
        if name.endswith((tag + _FINISHED, tag + _UNFINISHED)):
            with suppress(BadRecord, OSError):
                found.append(SavedGame(folder / name, decode(read(folder / name))))
    return found


def records_of_same_game(folder: Path, record: Record) -> list[SavedGame]:
    """Return the saved records of this record's game and seat. Raises `OSError`."""
    found = records_of(folder, record.dealt.game, record.header.seat)
    return [saved for saved in found if same_game(saved.record, record)]


def same_game(one: Record, other: Record) -> bool:
    if one.dealt != other.dealt:
        return False
    if any(one.dealt.cuts):
        # Random cuts make a deal unique. The moves may differ, if the host lost some in a crash.
        return True
    # A host with a seed takes no cuts, and deals the same again whenever it starts afresh.
    shared = min(len(one.events), len(other.events))
    return one.events[:shared] == other.events[:shared]


def _fullness(record: Record) -> tuple[bool, bool, int]:
    if record.finished:
        return True, True, 0
    return False, record.ended is not None, len(record.events)


def _write(folder: Path, record: Record, stems: Iterator[str], *, durable: bool = False) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    suffix = _FINISHED if record.finished else _UNFINISHED
    while True:
        path = folder / f"{next(stems)}{suffix}"
        if not path.exists():
            write_atomically(path, record.encode(), durable=durable, private=False)
            return path


def _numbered_stems(name: str) -> Iterator[str]:
    yield name
    for number in count(2):
        yield f"{name}-{number}"


def _time_stems(record: Record) -> Iterator[str]:
    """Yield names for this microsecond and the following ones."""
    tag = _tag(record.dealt.game, record.header.seat)
    seconds, first_microsecond = divmod(time.time_ns() // 1000, 1_000_000)
    # The time is in UTC, so that the names sort by age wherever the laptop goes.
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
    for microsecond in count(first_microsecond):
        yield f"{stamp}-{microsecond:06}-{tag}"


def _tag(game_id: str, seat: int | None) -> str:
    return digest(f"{game_id!a} {seat}")[:12]


def _file_names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except FileNotFoundError:
        return []


def read(path: Path) -> bytes:
    """Return a file's bytes, up to one more than a record may have. Raises `OSError`."""
    with path.open("rb") as file:
        # Asking for the limit at once would allocate megabytes for each small file.
        data = file.read(_USUAL_BYTES)
        if len(data) == _USUAL_BYTES:
            data += file.read(MAX_BYTES + 1 - _USUAL_BYTES)
        return data


def fingerprint(events: Sequence[Event]) -> str:
    """Return what identifies a game. Its id does not, since a host with a seed repeats its ids."""
    return digest(msgspec.json.encode(events).decode())[:16]


def read_folder(folder: Path) -> tuple[list[SavedGame], list[str]]:
    """Return the fullest record of each game and seat, newest first. Raises `OSError`.

    The second list has a sentence for each file that cannot be used.
    """
    games, problems = _read_files(folder)
    try:
        watched, watched_problems = _read_files(folder / _WATCHED_FOLDER)
    except OSError as error:
        watched, watched_problems = [], [cannot_read(folder / _WATCHED_FOLDER, error)]
    # Only records of the very same instant go by their names.
    games = sorted(games + watched, key=lambda saved: (saved.date, saved.path.name), reverse=True)
    return _without_repeats(games), problems + watched_problems


def cannot_read(path: Path, error: OSError) -> str:
    return tr("Cannot read {file}", file=path) + f": {error.strerror}."


def _read_files(folder: Path) -> tuple[list[SavedGame], list[str]]:
    games, problems = [], []
    tried: set[str] = set()
    look_again = True
    while look_again:
        look_again = False
        for name in sorted(set(_file_names(folder)) - tried):
            tried.add(name)
            if not name.endswith((_FINISHED, _UNFINISHED)):
                continue
            path = folder / name
            try:
                games.append(SavedGame(path, decode(read(path), tr)))
            except FileNotFoundError:
                look_again = True  # Another client has just put a fuller record in its place.
            except OSError as error:
                problems.append(cannot_read(path, error))
            except NewerRecord:
                problems.append(Newer(path).describe(tr))
            except BadRecord as error:
                problem = tr("Cannot read {file}", file=name)
                remedy = tr("Mend or delete it in {folder}.", folder=folder)
                problems.append(f"{problem}, {error} {remedy}")
    return games, problems


def _without_repeats(newest_first: list[SavedGame]) -> list[SavedGame]:
    by_deal: dict[tuple[Dealt, int | None], list[SavedGame]] = defaultdict(list)
    kept = set()
    # The sort is stable, so among equally full records the newest comes first, and is kept.
    for saved in sorted(newest_first, key=lambda saved: _fullness(saved.record), reverse=True):
        fuller = by_deal[saved.record.dealt, saved.record.header.seat]
        if not any(same_game(saved.record, other.record) for other in fuller):
            fuller.append(saved)
            kept.add(saved)
    return [saved for saved in newest_first if saved in kept]


def state_of(record: Record, events: int | None = None) -> GameState:
    """Return the state after that many events, or else at the end. Raises `BadRecord`.

    This works even for a game under house rules that this version does not know.
    """
    line = record.lines[0]
    try:
        game = GameState(record.dealt, record.header.seat, record.header.rules)
        for index, event in enumerate(record.events[:events]):
            line = record.lines[index]
            game.apply(event)
    except (ValueError, LookupError):
        raise BadRecord(line, tr("this cannot follow from the lines before it."), tr) from None
    return game
