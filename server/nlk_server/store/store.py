"""One host's store: a folder with the database, its change logs, a lock and stores set aside.

A commit is one write to a change log, which survives a killed process. Now and then a checkpoint,
in a thread, moves the log's changes into SQLite and waits for the disk. No game waits for it.
"""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import filelock
import msgspec

from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import STORE_MIB
from nlk_server.store import change_log, database
from nlk_server.store.change_log import ChangeLog, Changes, Commit
from nlk_server.store.migrations import NewerFormat
from nlk_server.store.records import HostRecord, host_record, restore, result_record

STORE_FILE = "store.sqlite3"
CHECKPOINT_SECONDS = 30
CHECKPOINT_BYTES = 2 * 1024 * 1024
_ALIVE_EVERY_SECONDS = 60
_WAL_FILE = f"{STORE_FILE}-wal"  # a killed host of format 1 left its latest commits here
_FILES = (STORE_FILE, _WAL_FILE, f"{STORE_FILE}-journal", *change_log.NAMES)
_DISK_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_BUSY")
_json = msgspec.json.Encoder().encode


class StoreError(Exception):
    """The message says what is wrong, and what to do."""


class Store:
    """Made by `locked_store`."""

    def __init__(self, folder: Path, calendar: Callable[[], float], most_mib: int) -> None:
        self._most_bytes = most_mib * 1024 * 1024
        self.folder = folder
        self._calendar = calendar
        self._path = folder / STORE_FILE
        self._db: sqlite3.Connection | None = None
        self._logs: list[ChangeLog] = []  # commits go to the first
        self._changes = Changes(0)  # since the last checkpoint
        self._checkpoint_at = 0.0
        self._failed = False
        self._host = HostRecord(alive_at=0, turns_used=0)  # as last committed
        self._offset = 0.0  # the store's time, less the host's

    def files(self) -> list[Path]:
        return [self.folder / name for name in _FILES if (self.folder / name).exists()]

    def set_aside(self) -> tuple[Path, bool] | None:
        """Start a new evening. Returns the old one's folder, and whether accounts and results stay.

        They cannot stay if the store is damaged or newer. Then all of it is set aside.
        """
        if not self.files():
            return None
        with self._writing():
            aside = Path(tempfile.mkdtemp(prefix=time.strftime("old-%Y-%m-%d-"), dir=self.folder))
            try:
                with self._explaining(), closing(self._recover(self.folder)) as db:
                    db.commit()
                    database.move_evening(db, aside / STORE_FILE)
            except StoreError:
                for file in self.files():
                    file.replace(aside / file.name)
                return aside, False
        return aside, True

    def load(self, lobby: Lobby, now: float) -> None:
        """Fill a new lobby with what was stored."""
        with self._writing():
            if not self.files():
                database.create(self._path, HostRecord(self._calendar(), 0))
            if (self.folder / _WAL_FILE).exists():
                # SQLite merges that file when it closes, and a refused store must stay untouched.
                with tempfile.TemporaryDirectory() as copy:
                    for file in self.files():
                        shutil.copyfile(file, Path(copy, file.name))
                    self._open(Path(copy), Lobby(lobby.settings), now).close()
            self._db = self._open(self.folder, lobby, now)
            database.trim(self._db, self._most_bytes)
            self._db.commit()
            self._db.execute("PRAGMA journal_mode = DELETE").fetchall()
            database.shrink(self._db)
            for name in change_log.NAMES:
                self._logs.append(ChangeLog(self.folder / name))
                self._logs[-1].empty()
        self._checkpoint_at = now + CHECKPOINT_SECONDS

    def commit(self, lobby: Lobby, now: float) -> None:
        """Raises `StoreError`; nothing that the lobby has queued may be sent then."""
        journal, date = lobby.journal, self._calendar()
        rows = self._rows(lobby, now, date)
        if rows or journal.moves:
            results = [_json(result_record(table, deal, date)) for table, deal in journal.results]
            commit = Commit(self._changes.number + 1, journal.moves, rows, results)
            try:
                self._logs[0].append(commit)
            except OSError as error:
                raise _cannot_write(self.folder, error) from None
            self._changes.add(commit)
            journal.clear()

    def due_checkpoint(self, now: float) -> Callable[[], None] | None:
        """Work for a thread, to be finished before asking again. It raises `StoreError`."""
        size = self._logs[0].size
        if size < CHECKPOINT_BYTES and not (size and now >= self._checkpoint_at):
            return None
        self._checkpoint_at = now + CHECKPOINT_SECONDS
        changes, self._changes = self._changes, Changes(self._changes.number)
        self._logs.reverse()
        return partial(self._checkpoint, changes, self._logs[1])

    def close(self) -> None:
        """A last checkpoint. If that fails the logs stay, and the next start reads them."""
        with suppress(StoreError):
            if self._logs and not self._failed:
                self._checkpoint(self._changes, self._logs[0])
        for log in self._logs:
            log.close()
        if self._db:
            self._db.close()
        for name in change_log.NAMES if self._logs and not self._failed else ():
            (self.folder / name).unlink(missing_ok=True)

    def _rows(self, lobby: Lobby, now: float, date: float) -> list[tuple[str, str, bytes | None]]:
        journal, offset = lobby.journal, self._offset
        rows: list[tuple[str, str, bytes | None]] = [
            ("games", game, None) for game in journal.old_games
        ]
        for key, player in journal.players.items():
            rows.append(("players", key, _json(player.to_record(offset)) if player else None))
        for name in journal.tables:
            table = lobby.tables.by_name.get(name)
            rows.append(("tables", name, _json(table.to_record(offset)) if table else None))
        for key in journal.accounts:
            account = lobby.accounts.get(key)
            rows.append(("accounts", key, _json(account) if account else None))
        outdated = abs(date - (self._host.date or 0)) >= _ALIVE_EVERY_SECONDS or not self._host.id
        if outdated or journal.bans_changed or lobby.tables.turns_used != self._host.turns_used:
            self._host = host_record(lobby, now + offset, date)
            rows.append(("host", "", _json(self._host)))
        return rows

    def _checkpoint(self, changes: Changes, log: ChangeLog) -> None:
        assert self._db
        self._failed = True
        with self._writing():
            with self._db:
                database.write(self._db, changes)
                database.trim(self._db, self._most_bytes)
            log.empty()
        self._failed = False

    def _recover(self, folder: Path) -> sqlite3.Connection:
        with ExitStack() as on_error:
            db = on_error.enter_context(closing(database.connect(folder / STORE_FILE)))
            commits = change_log.read_commits(folder)
            database.write(db, change_log.changes_after(database.last_commit(db), commits))
            on_error.pop_all()
        return db

    def _open(self, folder: Path, lobby: Lobby, now: float) -> sqlite3.Connection:
        """Restore the lobby. The caller commits the migrations and the logs' changes."""
        with self._explaining(), ExitStack() as on_error:
            db = on_error.enter_context(closing(self._recover(folder)))
            stored = database.read(db)
            # Only the time that the host was down is read from the calendar.
            host = stored.host
            downtime = max(
                0, self._calendar() - (host.alive_at if host.date is None else host.date)
            )
            self._changes, self._offset = (
                Changes(database.last_commit(db)),
                host.alive_at + downtime - now,
            )
            restore(lobby, stored, now, self._offset)
            on_error.pop_all()
        return db

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        advice = "--fresh sets it aside and starts a new evening."
        try:
            yield
        except NewerFormat as newer:
            raise StoreError(
                f"The store {self._path} is from a newer nlk ({newer}). Upgrade nlk, or {advice}"
            ) from None
        except (sqlite3.Error, msgspec.MsgspecError, ValueError, LookupError, TypeError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(_DISK_ERRORS):
                raise
            raise StoreError(
                f"The store {self._path} is damaged ({str(error)[:80]}), and was left as it is. "
                f"Restore a copy, or {advice}"
            ) from None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise _cannot_write(self.folder, error) from None


@contextmanager
def locked_store(
    folder: Path, calendar: Callable[[], float] = time.time, most_mib: int = STORE_MIB
) -> Iterator[Store]:
    """The system frees the lock when its process ends, however it ends."""
    lock = filelock.FileLock(folder / "lock", timeout=0, mode=0o600)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise StoreError(
            f"The store in {folder} is in use by another host. Stop that host, or give this one "
            "another folder with --data."
        ) from None
    except OSError as error:
        raise _cannot_write(folder, error) from None
    store = Store(folder, calendar, most_mib)
    try:
        yield store
    finally:
        store.close()
        lock.release()


def _cannot_write(folder: Path, error: Exception) -> StoreError:
    return StoreError(
        f"Cannot write to the store in {folder}: {getattr(error, 'strerror', None) or error}. "
        "If the disk is full, free some space and start again: no announced move is lost. "
        "--data chooses another folder."
    )
