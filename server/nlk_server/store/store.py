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
import trio

from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import STORE_MIB
from nlk_server.store import change_log, database
from nlk_server.store.change_log import ChangeLog, Changes, Commit, Row
from nlk_server.store.migrations import NewerFormat
from nlk_server.store.records import HostRecord, host_record, restore, result_record

STORE_FILE = "store.sqlite3"
CHECKPOINT_SECONDS = 30
CHECKPOINT_BYTES = 2 * 1024 * 1024
_ALIVE_EVERY_SECONDS = 60
_WAL_FILE = f"{STORE_FILE}-wal"  # A killed host of format 1 left its latest commits here.
_FILES = (STORE_FILE, _WAL_FILE, f"{STORE_FILE}-journal", *change_log.NAMES)
_DISK_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_BUSY")
_json = msgspec.json.Encoder().encode


class StoreError(Exception):
    """The store cannot be used. The message says what is wrong, and what to do."""


class StoreStatus(msgspec.Struct, frozen=True):
    """What an operator wants to know of a running store."""

    size: int  # The store's files take so many bytes on the disk.
    checkpoint_date: float  # It is in seconds by the calendar. The start counts as a checkpoint.
    games: int  # So many finished games are stored.
    dropped_games: int  # So many have ever been dropped to make room.
    trouble: str | None  # It is a sentence, or None if all is well.


class Store:
    """The store in a locked folder, which `locked_store` makes.

    `calendar` returns the date, in seconds.
    """

    def __init__(self, folder: Path, calendar: Callable[[], float], most_mib: int) -> None:
        self._most_bytes = most_mib * 1024 * 1024
        self.folder = folder
        self._calendar = calendar
        self._path = folder / STORE_FILE
        self._db: sqlite3.Connection | None = None
        self._logs: list[ChangeLog] = []  # Commits go to the first.
        self._changes = Changes(0)  # They have come since the last checkpoint.
        self._checkpoint_at = 0.0
        self._checkpoint_date = 0.0
        self._games = 0  # It counts the finished games, also those that are only in the logs.
        self._dropped_games = 0
        self._failed = False  # A checkpoint did not finish, so the logs must be kept.
        # The host's record was last committed in this state.
        self._host = HostRecord(alive_at=0, turns_used=0)
        self._offset = 0.0  # The offset is the store's time minus the host's.

    def files(self) -> list[Path]:
        return [self.folder / name for name in _FILES if (self.folder / name).exists()]

    def set_aside(self) -> tuple[Path, bool] | None:
        """Start a new evening, and move the old one to a folder of its own.

        Return that folder and whether the accounts and results have stayed, or None if nothing was
        stored. They cannot stay if the store is damaged or newer. Then all of it is moved.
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
                self._try_on_a_copy(lobby, now)
            self._db = self._open(self.folder, lobby, now)
            database.trim(self._db, self._most_bytes)
            self._db.commit()
            self._db.execute("PRAGMA journal_mode = DELETE").fetchall()
            database.shrink(self._db)
            self._games, self._dropped_games = database.count_results(self._db)
            for name in change_log.NAMES:
                log = ChangeLog(self.folder / name)
                self._logs.append(log)
                log.empty()
        self._checkpoint_at = now + CHECKPOINT_SECONDS
        self._checkpoint_date = self._calendar()

    def status(self) -> StoreStatus:
        """Describe a loaded store. This does not wait for the disk."""
        size = 0
        for file in self.files():
            with suppress(FileNotFoundError):  # SQLite's journal comes and goes.
                size += file.stat().st_size
        return StoreStatus(
            size=size,
            checkpoint_date=self._checkpoint_date,
            games=self._games + len(self._changes.results),
            dropped_games=self._dropped_games,
            trouble=None,
        )

    async def snapshot(self, path: Path) -> None:
        """Write all that is committed to one SQLite file, which only its owner can read.

        The games go on meanwhile. The file is a whole store by itself, and there must be none at
        this path yet. Raises `StoreError`, and then leaves no file.
        """
        try:
            await trio.to_thread.run_sync(write_snapshot, self.folder, path)
        except (sqlite3.Error, OSError, ValueError, msgspec.MsgspecError) as error:
            raise StoreError(f"Cannot copy the store to {path}: {error}.") from None

    def commit(self, lobby: Lobby, now: float) -> None:
        """Write what the lobby's journal has noted.

        If this raises `StoreError`, nothing that the lobby has queued may be sent.
        """
        journal = lobby.journal
        date = self._calendar()
        rows = self._rows(lobby, now, date)
        if not rows and not journal.moves:
            return
        results = [_json(result_record(table, deal, date)) for table, deal in journal.results]
        commit = Commit(self._changes.number + 1, journal.moves, rows, results)
        try:
            self._logs[0].append(commit)
        except OSError as error:
            raise _cannot_write(self.folder, error) from None
        self._changes.add(commit)
        journal.clear()

    def due_checkpoint(self, now: float) -> Callable[[], None] | None:
        """If a checkpoint is due, return a function that makes it, for a thread to call.

        That function raises `StoreError`, and must have returned before this is asked again.
        """
        size = self._logs[0].size
        if size == 0 or (size < CHECKPOINT_BYTES and now < self._checkpoint_at):
            return None
        self._checkpoint_at = now + CHECKPOINT_SECONDS
        changes = self._changes
        self._changes = Changes(changes.number)
        self._logs.reverse()
        return partial(self._checkpoint, changes, self._logs[1])

    def close(self) -> None:
        """Make a last checkpoint. If that fails the logs stay, and the next start reads them."""
        with suppress(StoreError):
            if self._logs and not self._failed:
                self._checkpoint(self._changes, self._logs[0])
        for log in self._logs:
            log.close()
        if self._db:
            self._db.close()
        if self._logs and not self._failed:
            for name in change_log.NAMES:
                (self.folder / name).unlink(missing_ok=True)

    def _rows(self, lobby: Lobby, now: float, date: float) -> list[Row]:
        """Return the present state of all that the journal names."""
        journal, offset = lobby.journal, self._offset
        rows: list[Row] = [("games", game, None) for game in journal.old_games]
        for key, player in journal.players.items():
            rows.append(("players", key, _json(player.to_record(offset)) if player else None))
        for name in journal.tables:
            table = lobby.tables.by_name.get(name)
            rows.append(("tables", name, _json(table.to_record(offset)) if table else None))
        for key in journal.accounts:
            account = lobby.accounts.get(key)
            rows.append(("accounts", key, _json(account) if account else None))
        if self._host_record_is_stale(lobby, date):
            self._host = host_record(lobby, now + offset, date)
            rows.append(("host", "", _json(self._host)))
        return rows

    def _host_record_is_stale(self, lobby: Lobby, date: float) -> bool:
        if self._host.date is None:
            return True  # This run of the host has not written it yet.
        return (
            abs(date - self._host.date) >= _ALIVE_EVERY_SECONDS  # The calendar can be set back.
            or lobby.journal.bans_changed
            or lobby.tables.turns_used != self._host.turns_used
        )

    def _checkpoint(self, changes: Changes, log: ChangeLog) -> None:
        assert self._db
        self._failed = True  # It stays so if anything below raises.
        with self._writing():
            with self._db:
                database.write(self._db, changes)
                database.trim(self._db, self._most_bytes)
            log.empty()
            self._games, self._dropped_games = database.count_results(self._db)
        self._checkpoint_date = self._calendar()
        self._failed = False

    def _try_on_a_copy(self, lobby: Lobby, now: float) -> None:
        """Raise `StoreError` if the store cannot be loaded, without touching its files.

        SQLite merges a write-ahead log when it closes, but a refused store must stay as it is.
        """
        with tempfile.TemporaryDirectory() as copy:
            for file in self.files():
                shutil.copyfile(file, Path(copy, file.name))
            self._open(Path(copy), Lobby(lobby.settings), now).close()

    def _recover(self, folder: Path) -> sqlite3.Connection:
        """Open the database, and add the commits that are only in the logs, uncommitted."""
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
            stopped_on = host.alive_at if host.date is None else host.date
            downtime = max(0, self._calendar() - stopped_on)
            self._offset = host.alive_at + downtime - now
            self._changes = Changes(database.last_commit(db))
            restore(lobby, stored, now, self._offset)
            on_error.pop_all()
        return db

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """Turn the errors of a newer or damaged store into `StoreError`, but not the disk's."""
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
        """Turn the errors of the disk into `StoreError`."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise _cannot_write(self.folder, error) from None


def write_snapshot(folder: Path, path: Path) -> None:
    """Copy the store in this folder to a new file, whether its host is running or not."""
    # The logs are read first. What a checkpoint takes from them meanwhile is then in the database.
    commits = change_log.read_commits(folder)
    path.touch(mode=0o600, exist_ok=False)
    try:
        uri = f"{(folder / STORE_FILE).absolute().as_uri()}?mode=rw"
        with (
            closing(sqlite3.connect(uri, uri=True, timeout=60)) as source,
            closing(sqlite3.connect(path)) as copy,
        ):
            source.backup(copy)
        with closing(database.connect(path)) as copy, copy:
            database.write(copy, change_log.changes_after(database.last_commit(copy), commits))
    except BaseException:
        path.unlink()
        raise


@contextmanager
def locked_store(
    folder: Path, calendar: Callable[[], float] = time.time, most_mib: int = STORE_MIB
) -> Iterator[Store]:
    """Keep other hosts out of this folder. The system frees the lock however the process ends."""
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
    reason = error.strerror if isinstance(error, OSError) and error.strerror else error
    return StoreError(
        f"Cannot write to the store in {folder}: {reason}. "
        "If the disk is full, free some space and start again: no announced move is lost. "
        "--data chooses another folder."
    )
