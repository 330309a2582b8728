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
    """Yield a file name and a record for each game, the oldest first. Raises `StoreError`."""
    try:
        for data in _results(folder):
            result = msgspec.json.decode(data, type=ResultRecord)
            date = datetime.fromtimestamp(result.date).astimezone()
            setup = result.setup
            events = Deal(setup, result.moves.split(",")).events
            name = f"{date:%Y%m%d-%H%M%S}-{int(setup.game, 16):016x}.jsonl"
            yield name, record.encode(events, date, result.table, setup.rules.options(), None)
    except (sqlite3.Error, OSError, ValueError, msgspec.MsgspecError) as error:
        raise StoreError(f"Cannot read the store in {folder}: {error}.") from None


def _results(folder: Path) -> Iterator[bytes]:
    # The logs are read first. What a checkpoint takes from them meanwhile is then in the database.
    commits = change_log.read_commits(folder)
    uri = f"{(folder / STORE_FILE).absolute().as_uri()}?mode=rw"
    with closing(sqlite3.connect(uri, uri=True, timeout=60)) as db:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if not 2 <= version <= len(MIGRATIONS):  # Results have been kept since version 2.
            raise ValueError("it is of another version. Start this nlk's host on it first")
        db.execute("BEGIN")
        in_logs = change_log.changes_after(database.last_commit(db), commits).results
        (last_id,) = db.execute("SELECT coalesce(max(id), 0) FROM results").fetchone()
        db.rollback()
        # They are read a page at a time, because the host's checkpoints wait while we read.
        page = "SELECT id, record FROM results WHERE id > ? AND id <= ? ORDER BY id LIMIT 200"
        after_id = 0
        while rows := db.execute(page, [after_id, last_id]).fetchall():
            after_id = rows[-1][0]
            for _, data in rows:
                yield data
    yield from in_logs
