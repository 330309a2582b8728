"""Reading a store's finished games, whether its host is running or not, and even if damaged."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from nlk_net.game import record
from nlk_net.text import counted
from nlk_server.store.errors import BAD_DATA, StoreError, Unreadable, explaining
from nlk_server.store.folder import STORE_FILE
from nlk_server.store.records import ResultRecord
from nlk_server.store.salvage import salvage
from nlk_server.store.snapshot import copy_what_is_there
from nlk_server.table.deal import Deal


class Incomplete(StoreError):
    """Every game that can be read has been given. The message says what could not be."""


def finished_games(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Yield a file name and a record for each game that can be read, the oldest first.

    After the last one, this raises `Incomplete` if the store is damaged. It raises another
    `StoreError` if the disk fails.
    """
    problems: list[str] = []
    broken = 0
    for result in _results(folder, problems):
        try:
            game = _game_file(result)
        except (*BAD_DATA, OverflowError, OSError):  # The last two come from an impossible date.
            broken += 1
            continue
        yield game
    if broken:
        problems.append(f"{counted(broken, 'damaged game')} could not be replayed.")
    if problems:
        raise Incomplete(" ".join(problems))


def _results(folder: Path, problems: list[str]) -> Iterator[bytes]:
    # Replaying is slow, so it is done from a copy, for which no checkpoint has to wait.
    with tempfile.TemporaryDirectory(prefix="nlk-") as temporary:
        path = Path(temporary, STORE_FILE)
        try:
            with explaining(folder, "copy"):
                recovery = copy_what_is_there(folder, path)
        except Unreadable as error:
            with explaining(folder, "read"):
                saved = salvage(folder)
            problems += [error.problem, saved.games_report(), error.advice]
            yield from saved.results.values()
            return
        if recovery.loss:
            problems.append(recovery.loss)
        with closing(sqlite3.connect(path)) as db:
            for (result,) in db.execute("SELECT record FROM results ORDER BY id"):
                yield result


def _game_file(data: bytes) -> tuple[str, bytes]:
    result = msgspec.json.decode(data, type=ResultRecord)
    date = datetime.fromtimestamp(result.date, UTC).astimezone()
    setup = result.setup
    deal = Deal(setup, result.moves.split(","))
    if deal.game.outcome is None or deal.game.outcome.loser != result.loser:
        raise ValueError("the moves do not lead to the result")
    name = f"{date:%Y%m%d-%H%M%S}-{int(setup.game, 16):016x}.jsonl"
    return name, record.encode(deal.events, date, result.table, setup.rules.options(), None)
