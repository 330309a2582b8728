"""The SQLite file: making it, reading it whole, and writing what changed."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import msgspec

from nlk_server.lobby.lobby import Lobby
from nlk_server.store.migrations import migrate
from nlk_server.store.records import (
    HostRecord,
    PlayerRecord,
    StoredState,
    TableRecord,
    player_record,
    table_record,
)

APPLICATION_ID = int.from_bytes(b"NLKH", "big")

# Small pages, since a commit writes a whole page for each game that moved.
_NEW_FILE = f"PRAGMA page_size = 1024; PRAGMA application_id = {APPLICATION_ID};"
# NORMAL hands each commit to the system without waiting for the disk. That survives a killed
# process; a power cut can lose the latest commits, but leaves a sound file.
_PRAGMAS = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA temp_store = MEMORY;
PRAGMA wal_autocheckpoint = 4000;
PRAGMA journal_size_limit = 8000000;
"""
_json = msgspec.json.Encoder().encode


def files_of(path: Path) -> list[Path]:
    """A killed host leaves its latest commits in a second file."""
    return [file for file in (path, path.with_name(f"{path.name}-wal")) if file.exists()]


def create(path: Path, host: HostRecord) -> None:
    # Under another name first, so that a crash leaves no half-made store.
    draft = path.with_name(f"{path.name}.new")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    with closing(sqlite3.connect(draft)) as db, db:
        db.executescript(_NEW_FILE)
        migrate(db)
        db.execute("INSERT INTO host VALUES (?)", [_json(host)])
    draft.replace(path)


def read(path: Path) -> StoredState:
    """Raises `NewerFormat`; on damage, `sqlite3.Error`, `ValueError` or `TypeError`."""
    # From a copy: SQLite changes a file that it opens, and a refused store must stay untouched.
    with tempfile.TemporaryDirectory() as folder:
        for file in files_of(path):
            shutil.copyfile(file, Path(folder, file.name))
        with closing(sqlite3.connect(Path(folder, path.name))) as db:
            return _read(db)


def _read(db: sqlite3.Connection) -> StoredState:
    if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        raise ValueError("it is no NLK store")
    migrate(db)
    if db.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
        raise ValueError("it fails SQLite's integrity check")
    ((host,),) = db.execute("SELECT record FROM host")
    stored = StoredState(msgspec.json.decode(host, type=HostRecord))
    for key, record in db.execute("SELECT key, record FROM players"):
        stored.players[key] = msgspec.json.decode(record, type=PlayerRecord)
    for name, record in db.execute("SELECT name, record FROM tables"):
        stored.tables[name] = msgspec.json.decode(record, type=TableRecord)
    for game, number, move in db.execute("SELECT game, number, move FROM moves ORDER BY 1, 2"):
        moves = stored.moves.setdefault(game, [])
        moves.append(str(move))
        if number != len(moves):
            raise ValueError("a move is missing")
    return stored


def connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=0)
    try:
        db.executescript(_PRAGMAS)
        migrate(db)
    except sqlite3.Error:
        db.close()
        raise
    return db


def write(db: sqlite3.Connection, lobby: Lobby, host: HostRecord | None) -> None:
    """All of it, or nothing."""
    journal = lobby.journal
    with db:
        if journal.moves:
            db.executemany("INSERT INTO moves VALUES (?, ?, ?)", journal.moves)
        for game in journal.old_games:
            db.execute("DELETE FROM moves WHERE game = ?", [game])
        for key, player in journal.players.items():
            if player:
                _put(db, "players", key, player_record(player))
            else:
                db.execute("DELETE FROM players WHERE key = ?", [key])
        for name in journal.tables:
            if table := lobby.tables.by_name.get(name):
                _put(db, "tables", name, table_record(table))
            else:
                db.execute("DELETE FROM tables WHERE name = ?", [name])
        if host:
            db.execute("UPDATE host SET record = ?", [_json(host)])


def _put(db: sqlite3.Connection, kind: str, key: str, record: msgspec.Struct) -> None:
    db.execute(
        f"INSERT INTO {kind} VALUES (?, ?) ON CONFLICT DO UPDATE SET record = excluded.record",
        [key, _json(record)],
    )
