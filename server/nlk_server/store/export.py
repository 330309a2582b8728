"""Reading a store's finished games, whether its host is running or not."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path

import msgspec

from nlk_net.game import record
from nlk_server.store import change_log, database
from nlk_server.store.migrations import MIGRATIONS
from nlk_server.store.records import ResultRecord
from nlk_server.store.store import STORE_FILE, StoreError
from nlk_server.table.deal import Deal


def finished_games(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Each one's file name and record, the oldest first. Raises `StoreError`."""
    try:
        for data in _results(folder):
            result = msgspec.json.decode(data, type=ResultRecord)
            date, setup = datetime.fromtimestamp(result.date).astimezone(), result.setup
            events = Deal(setup, result.moves.split(",")).events
            name = f"{date:%Y%m%d-%H%M%S}-{int(setup.game, 16):016x}.jsonl"
            yield name, record.encode(events, date, result.table, setup.rules.options(), None)
    except (sqlite3.Error, OSError, ValueError, msgspec.MsgspecError) as error:
        raise StoreError(f"Cannot read the store in {folder}: {error}.") from None


def _results(folder: Path) -> Iterator[bytes]:
    # The logs first: what a checkpoint takes from them meanwhile is then in the database.
    commits = change_log.read_commits(folder)
    uri = f"{(folder / STORE_FILE).absolute().as_uri()}?mode=rw"
    with closing(sqlite3.connect(uri, uri=True, timeout=60)) as db:
        if db.execute("PRAGMA user_version").fetchone() != (len(MIGRATIONS),):
            raise ValueError("it is of another version. Start this nlk's host on it first")
        db.execute("BEGIN")
        latest = change_log.changes_after(database.last_commit(db), commits).results
        ((place, last),) = db.execute("SELECT 0, coalesce(max(id), 0) FROM results")
        db.rollback()
        # A page at a time, as the host's checkpoints wait while we read.
        page = "SELECT id, record FROM results WHERE id > ? AND id <= ? ORDER BY id LIMIT 200"
        while rows := db.execute(page, [place, last]).fetchall():
            place = rows[-1][0]
            yield from (data for _, data in rows)
    yield from latest
