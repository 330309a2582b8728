"""The SQLite file: making it, reading it, and writing a checkpoint."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import msgspec

from nlk_server.lobby.accounts import Account
from nlk_server.store.change_log import Changes
from nlk_server.store.migrations import migrate
from nlk_server.store.records import HostRecord, StoredState
from nlk_server.table.player import PlayerRecord
from nlk_server.table.records import TableRecord

APPLICATION_ID = int.from_bytes(b"NLKH", "big")
EVENING = ("players", "tables", "games")  # `--fresh` empties these SQL tables.
_KINDS = ("host", "accounts", *EVENING)
# A checkpoint is on the disk before its change log is emptied. macOS needs `fullfsync` for that.
_PRAGMAS = """
PRAGMA synchronous = EXTRA;
PRAGMA fullfsync = ON;
PRAGMA checkpoint_fullfsync = ON;
PRAGMA temp_store = MEMORY;
"""


def create(path: Path, host: HostRecord) -> None:
    # It is made under another name first, so that a crash leaves no half-made store.
    draft = path.with_name(f"{path.name}.new")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    with closing(sqlite3.connect(draft)) as db, db:
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        migrate(db)
        db.execute("INSERT INTO host VALUES ('', ?)", [msgspec.json.encode(host)])
    draft.replace(path)


def connect(path: Path) -> sqlite3.Connection:
    """Open and check the database, and migrate it in a transaction that is left open.

    So closing it without a commit changes nothing.
    """
    uri = f"{path.absolute().as_uri()}?mode=rw"
    db = sqlite3.connect(uri, uri=True, timeout=30, check_same_thread=False)
    try:
        db.executescript(_PRAGMAS)
        if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise ValueError("it is no NLK store")
        migrate(db)
        # The results are not checked, as there may be very many.
        for kind in _KINDS:
            if db.execute(f"PRAGMA integrity_check({kind})").fetchall() != [("ok",)]:
                raise ValueError("it fails SQLite's integrity check")
    except BaseException:
        db.close()
        raise
    return db


def last_commit(db: sqlite3.Connection) -> int:
    ((number,),) = db.execute("SELECT number FROM checkpoint")
    return int(number)


def read_host(db: sqlite3.Connection) -> HostRecord:
    ((host,),) = db.execute("SELECT record FROM host")
    return msgspec.json.decode(host, type=HostRecord)


def read(db: sqlite3.Connection) -> StoredState:
    """Return what the database holds.

    Raises `sqlite3.Error`, `ValueError` or `TypeError` if the store is damaged.
    """
    stored = StoredState(read_host(db))
    for key, record in db.execute("SELECT key, record FROM accounts"):
        stored.accounts[key] = msgspec.json.decode(record, type=Account)
    for key, record in db.execute("SELECT key, record FROM players"):
        stored.players[key] = msgspec.json.decode(record, type=PlayerRecord)
    for name, record in db.execute("SELECT key, record FROM tables"):
        stored.tables[name] = msgspec.json.decode(record, type=TableRecord)
    for game, moves in db.execute("SELECT key, moves FROM games"):
        # Each move ends in a comma. Interning lets all games share the same few strings.
        stored.moves[game] = [sys.intern(move) for move in str(moves).split(",")[:-1]]
    return stored


def write(db: sqlite3.Connection, changes: Changes) -> None:
    """Write the changes, which the caller then commits.

    SQLite frees the GIL for each row, so a thread can do this without delaying the host.
    """
    for (kind, key), record in changes.rows.items():
        if kind not in _KINDS:
            raise ValueError("a change is of an unknown kind")
        if record is None:
            db.execute(f"DELETE FROM {kind} WHERE key = ?", [key])
        else:
            upsert = "ON CONFLICT (key) DO UPDATE SET record = excluded.record"
            db.execute(f"INSERT INTO {kind} VALUES (?, ?) {upsert}", [key, record])
    db.executemany(
        "INSERT INTO games VALUES (?, ?) "
        "ON CONFLICT (key) DO UPDATE SET moves = moves || excluded.moves",
        ((game, ",".join(moves) + ",") for game, moves in changes.moves.items()),
    )
    db.executemany("INSERT INTO results (record) VALUES (?)", ([each] for each in changes.results))
    db.execute("UPDATE checkpoint SET number = ?", [changes.number])


def count_results(db: sqlite3.Connection) -> tuple[int, int]:
    """Return how many finished games are stored, and how many have been dropped."""
    (first,) = db.execute("SELECT coalesce(min(id), 1) FROM results").fetchone()
    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM results").fetchone()
    return last - first + 1, first - 1


def trim(db: sqlite3.Connection, most_bytes: int) -> None:
    """Drop the oldest results until the database is within this size. Their room is used again."""
    delete_oldest = "DELETE FROM results WHERE id IN (SELECT id FROM results ORDER BY id LIMIT 20)"
    most_pages = most_bytes // _pragma(db, "page_size")
    while _pragma(db, "page_count") - _pragma(db, "freelist_count") > most_pages:
        deleted = db.execute(delete_oldest).rowcount
        if not deleted:
            return


def shrink(db: sqlite3.Connection) -> None:
    """Give the disk its space back if a large file is mostly unused, as when its limit is cut."""
    pages = _pragma(db, "page_count")
    if pages > 1000 and _pragma(db, "freelist_count") > pages / 2:
        db.execute("VACUUM")


def move_evening(db: sqlite3.Connection, path: Path) -> None:
    """Move the players, the tables and their games to a new store at this path.

    The accounts, the results, the bans and the host's id stay.
    """
    host = read_host(db)
    create(path, host)
    db.execute("ATTACH ? AS old", [str(path)])
    with db:
        for kind in (*EVENING, "accounts"):
            db.execute(f"INSERT INTO old.{kind} SELECT * FROM main.{kind}")
        for kind in EVENING:
            db.execute(f"DELETE FROM main.{kind}")
        host.evening += 1
        db.execute("UPDATE main.host SET record = ?", [msgspec.json.encode(host)])


def _pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchone()[0])
