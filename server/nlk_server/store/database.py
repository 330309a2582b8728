"""The SQLite file: making it, reading it, and writing a checkpoint."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import msgspec

from nlk_server.store.change_log import Changes
from nlk_server.store.migrations import migrate
from nlk_server.store.records import HostRecord, PlayerRecord, StoredState, TableRecord

APPLICATION_ID = int.from_bytes(b"NLKH", "big")
_KINDS = ("host", "players", "tables", "games")
# A checkpoint is on the disk before its change log is emptied. macOS needs `fullfsync` for that.
_PRAGMAS = """
PRAGMA synchronous = EXTRA;
PRAGMA fullfsync = ON;
PRAGMA checkpoint_fullfsync = ON;
PRAGMA temp_store = MEMORY;
"""


def create(path: Path, host: HostRecord) -> None:
    # Under another name first, so that a crash leaves no half-made store.
    draft = path.with_name(f"{path.name}.new")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    with closing(sqlite3.connect(draft)) as db, db:
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        migrate(db)
        db.execute("INSERT INTO host VALUES ('', ?)", [msgspec.json.encode(host)])
    draft.replace(path)


def connect(path: Path) -> sqlite3.Connection:
    """In the current format, within a transaction. Closing it without a commit changes nothing."""
    uri = f"{path.absolute().as_uri()}?mode=rw"
    db = sqlite3.connect(uri, uri=True, timeout=30, check_same_thread=False)
    try:
        db.executescript(_PRAGMAS)
        if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise ValueError("it is no NLK store")
        migrate(db)
        if db.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
            raise ValueError("it fails SQLite's integrity check")
    except BaseException:
        db.close()
        raise
    return db


def last_commit(db: sqlite3.Connection) -> int:
    ((number,),) = db.execute("SELECT number FROM checkpoint")
    return int(number)


def read(db: sqlite3.Connection) -> StoredState:
    """On damage it raises `sqlite3.Error`, `ValueError` or `TypeError`."""
    ((host,),) = db.execute("SELECT record FROM host")
    stored = StoredState(msgspec.json.decode(host, type=HostRecord))
    for key, record in db.execute("SELECT key, record FROM players"):
        stored.players[key] = msgspec.json.decode(record, type=PlayerRecord)
    for name, record in db.execute("SELECT key, record FROM tables"):
        stored.tables[name] = msgspec.json.decode(record, type=TableRecord)
    for game, moves in db.execute("SELECT key, moves FROM games"):
        stored.moves[game] = [sys.intern(move) for move in str(moves).split(",")[:-1]]
    return stored


def write(db: sqlite3.Connection, changes: Changes) -> None:
    """The caller commits. SQLite frees the GIL for each row, so a thread can do this unnoticed."""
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
    db.execute("UPDATE checkpoint SET number = ?", [changes.number])
