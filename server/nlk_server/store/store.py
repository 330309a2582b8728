"""One host's store: a folder that holds the database, its lock and the stores set aside."""

import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import msgspec

from nlk_server.lobby.lobby import Lobby
from nlk_server.store import database
from nlk_server.store.migrations import NewerFormat
from nlk_server.store.records import HostRecord, restore

STORE_FILE = "store.sqlite3"
_ALIVE_EVERY_SECONDS = 60


class StoreError(Exception):
    """The message says what is wrong, and what to do."""


class Store:
    """Made by `locked_store`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / STORE_FILE
        self._db: sqlite3.Connection | None = None
        self._written = HostRecord(alive_at=0, turns_used=0)

    def set_aside(self) -> Path | None:
        """Start a new evening. Returns the folder that the old store went to."""
        if not (files := database.files_of(self._path)):
            return None
        with self._writing():
            aside = Path(tempfile.mkdtemp(prefix=time.strftime("old-%Y-%m-%d-"), dir=self.folder))
            for file in files:
                file.rename(aside / file.name)
        return aside

    def load(self, lobby: Lobby, now: float) -> None:
        """Fill a new lobby with what was stored."""
        with self._writing():
            if database.files_of(self._path):
                self._restore(lobby, now)
            else:
                database.create(self._path, self._written)
            self._db = database.connect(self._path)

    def commit(self, lobby: Lobby) -> None:
        """Raises `StoreError`; nothing that the lobby has queued may be sent then."""
        assert self._db
        host = HostRecord(lobby.calendar(), lobby.tables.turns_used)
        outdated = (
            host.turns_used != self._written.turns_used
            or abs(host.alive_at - self._written.alive_at) >= _ALIVE_EVERY_SECONDS
        )
        if outdated or lobby.journal:
            with self._writing():
                database.write(self._db, lobby, host if outdated else None)
            lobby.journal.clear()
            if outdated:
                self._written = host

    def close(self) -> None:
        if self._db:
            self._db.close()

    def _restore(self, lobby: Lobby, now: float) -> None:
        advice = "--fresh sets it aside and starts a new evening."
        try:
            restore(lobby, database.read(self._path), now)
        except NewerFormat as newer:
            raise StoreError(
                f"The store {self._path} is from a newer nlk ({newer}). Upgrade nlk, or {advice}"
            ) from None
        except (sqlite3.Error, msgspec.MsgspecError, ValueError, LookupError, TypeError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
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
def locked_store(folder: Path) -> Iterator[Store]:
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
    store = Store(folder)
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
