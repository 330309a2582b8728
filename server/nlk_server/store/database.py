"""The SQLite file: making it, checking it, reading it, and writing a checkpoint."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from nlk_net.io.disk import flush_folder
from nlk_server.lobby.accounts import Account
from nlk_server.store import eviction
from nlk_server.store.change_log import Changes
from nlk_server.store.checksums import checksum
from nlk_server.store.migrations import migrate
from nlk_server.store.pages import PAGE_SIZE
from nlk_server.store.records import Checkpoint, HostRecord, StoredState
from nlk_server.table.player import PlayerRecord
from nlk_server.table.records import TableRecord

APPLICATION_ID = int.from_bytes(b"NLKH", "big")
EVENING = ("players", "tables", "games")  # `--fresh` empties these SQL tables.
LOCK_SECONDS = 2  # A statement waits this long for another program's lock.
_KINDS = ("host", "accounts", *EVENING)
# A checkpoint is on the disk before its change log is emptied. macOS needs `fullfsync` for that.
# Deleted rows are wiped, so that a salvage cannot take them for present ones.
_PRAGMAS = """
PRAGMA synchronous = EXTRA;
PRAGMA fullfsync = ON;
PRAGMA checkpoint_fullfsync = ON;
PRAGMA temp_store = MEMORY;
PRAGMA secure_delete = ON;
PRAGMA cell_size_check = ON;
"""


@contextmanager
def creating(path: Path, host: HostRecord) -> Iterator[sqlite3.Connection]:
    """Make a store, to which the block may add. Only a whole one takes the name, or replaces it."""
    draft = path.with_name(f"{path.name}.new")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(draft)) as db, db:
            db.executescript(f"PRAGMA page_size = {PAGE_SIZE}; {_PRAGMAS}")
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            migrate(db)
            _put(db, "host", "", msgspec.json.encode(host))
            yield db
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    flush_folder(path.parent)


def create(path: Path, host: HostRecord) -> None:
    with creating(path, host):
        pass


def connect(path: Path) -> sqlite3.Connection:
    """Open and check the database, and migrate it in a transaction that is left open.

    So closing it without a commit changes nothing. The results are not checked, as there may be
    very many. Raises one of `errors.BAD_DATA` if it is damaged, or `NewerFormat`.
    """
    db = open_as_it_is(path, LOCK_SECONDS)
    try:
        db.executescript(_PRAGMAS)
        if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise ValueError("it is no NLK store")
        migrate(db)
        _check_structure(db, "integrity_check(sqlite_master)")  # This covers the free pages.
        for kind in ("checkpoint", *_KINDS):
            _check_structure(db, f"integrity_check({kind})")
            content = "moves" if kind == "games" else "record"
            _check_rows(db, kind, f"checksum('{kind}', key, {content})")
    except BaseException:
        db.close()
        raise
    return db


def open_as_it_is(path: Path, lock_seconds: float) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?mode=rw"  # In this mode a missing file is not made.
    return sqlite3.connect(uri, uri=True, timeout=lock_seconds, check_same_thread=False)


def check_results(db: sqlite3.Connection) -> None:
    """Check what `connect` leaves out, which reads the whole file."""
    _check_structure(db, "integrity_check")
    games = _check_rows(db, "results", "checksum('results', '', record)")
    if games != read_checkpoint(db).games:
        raise ValueError("some finished games are missing")


def _check_structure(db: sqlite3.Connection, pragma: str) -> None:
    if db.execute(f"PRAGMA {pragma}").fetchall() != [("ok",)]:
        raise ValueError("it fails SQLite's integrity check")


def _check_rows(db: sqlite3.Connection, kind: str, right_checksum: str) -> int:
    """Compare the checksums in an SQL table, and return the number of its rows."""
    ((rows, sound),) = db.execute(
        f"SELECT count(*), total(checksum = {right_checksum}) FROM {kind}"
    )
    if sound != rows:
        raise ValueError(f"a row of `{kind}` fails its checksum")
    return int(rows)


def read_checkpoint(db: sqlite3.Connection) -> Checkpoint:
    ((record,),) = db.execute("SELECT record FROM checkpoint")
    return msgspec.json.decode(record, type=Checkpoint)


def last_commit(db: sqlite3.Connection) -> int:
    return read_checkpoint(db).number


def read_host(db: sqlite3.Connection) -> HostRecord:
    ((host,),) = db.execute("SELECT record FROM host")
    return msgspec.json.decode(host, type=HostRecord)


def read(db: sqlite3.Connection) -> StoredState:
    """Return what the database holds. Raises one of `errors.BAD_DATA` if it is damaged."""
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
            _put(db, kind, key, record)
    db.executemany(
        "INSERT INTO games VALUES (:key, :moves, checksum('games', :key, :moves)) "
        "ON CONFLICT (key) DO UPDATE "
        "SET moves = moves || :moves, checksum = extend_checksum(checksum, :moves)",
        ({"key": game, "moves": ",".join(moves) + ","} for game, moves in changes.moves.items()),
    )
    db.executemany(
        "INSERT INTO results (record, checksum, bots_only, owner) VALUES (?, ?, ?, ?)",
        (
            (record, checksum("results", "", record), *eviction.group_of(record))
            for record in changes.results
        ),
    )
    checkpoint = read_checkpoint(db)
    checkpoint.number = changes.number
    checkpoint.games += len(changes.results)
    write_checkpoint(db, checkpoint)


def write_checkpoint(db: sqlite3.Connection, checkpoint: Checkpoint) -> None:
    """Write this record, with the present number of accounts."""
    ((checkpoint.accounts,),) = db.execute("SELECT count(*) FROM accounts")
    _put(db, "checkpoint", "", msgspec.json.encode(checkpoint))


def trim(db: sqlite3.Connection, most_bytes: int) -> None:
    """Drop finished games until the database is within this size, and count them."""
    if dropped := eviction.evict(db, most_bytes):
        checkpoint = read_checkpoint(db)
        checkpoint.games -= dropped
        checkpoint.dropped_games += dropped
        write_checkpoint(db, checkpoint)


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
        _put(db, "host", "", msgspec.json.encode(host))


def _put(db: sqlite3.Connection, kind: str, key: str, record: bytes) -> None:
    db.execute(
        f"INSERT INTO main.{kind} VALUES (?, ?, ?) "
        "ON CONFLICT (key) DO UPDATE SET record = excluded.record, checksum = excluded.checksum",
        [key, record, checksum(kind, key, record)],
    )


def _pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchone()[0])
