"""One host's store: a folder with the database, its change logs, a lock and stores set aside.

A commit is one write to a change log, which survives a killed process. All that waits for the disk
is done by threads, for which no game waits. A sync makes the logs survive a power cut. A checkpoint
moves a log's changes into SQLite. A check reads the whole database, to find damage early.

Only a log that cannot be written stops the host. After a checkpoint has failed, the logs still hold
everything, so the games go on and the checkpoint is tried again.
"""

import logging
import math
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import filelock
import msgspec

from nlk_net.io.disk import flush_folder
from nlk_net.text import counted
from nlk_server.lobby.lobby import Lobby
from nlk_server.lobby.practice import Found, Lookup
from nlk_server.settings import STORE_MIB
from nlk_server.store import database
from nlk_server.store.change_log import ChangeLog, Changes, Commit, Mark, Row, read_logs
from nlk_server.store.errors import InUse, StoreError, Unreadable, cannot_use, explaining
from nlk_server.store.folder import (
    LOG_FILES,
    MARK_FILE,
    STORE_FILE,
    WAL_FILE,
    dated_folder,
    keep_copies,
    last_rebuilt,
    remove_logs,
    store_files,
)
from nlk_server.store.own_games import OwnGames
from nlk_server.store.records import HostRecord, host_record, restore, result_record
from nlk_server.store.recovery import Recovery, recover
from nlk_server.store.salvage import rebuild, salvage

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 30
CHECKPOINT_BYTES = 2 * 1024 * 1024
RETRY_SECONDS = 10
CHECK_SECONDS = 24 * 3600
_ALIVE_EVERY_SECONDS = 60
_json = msgspec.json.Encoder().encode


class StoreStatus(msgspec.Struct, frozen=True):
    """What an operator wants to know of a running store."""

    size: int  # The store's files take so many bytes on the disk.
    checkpoint_date: float  # It is in seconds by the calendar. The start counts as a checkpoint.
    games: int  # So many finished games are stored.
    dropped_games: int  # So many have ever been dropped to make room.
    trouble: str | None  # It is a sentence, or None if all is well.


class Store:
    """The store in a locked folder, which `locked_store` makes.

    `calendar` returns the date, in seconds. Each method whose name begins with `due_` returns a
    function for a thread to call, or None. It must have returned before the method is asked again.
    """

    def __init__(self, folder: Path, calendar: Callable[[], float], most_mib: int) -> None:
        self.folder = folder
        self.notes: list[str] = []  # The operator must be told these things about the start.
        self._most_bytes = most_mib * 1024 * 1024
        self._calendar = calendar
        self._path = folder / STORE_FILE
        self._db: sqlite3.Connection | None = None
        self._logs: list[ChangeLog] = []  # Commits go to the first.
        self._mark: Mark | None = None
        self._changes = Changes(0)  # They have come since the logs were last switched.
        self._unmerged: Changes | None = None  # A checkpoint has yet to write these.
        self._synced = 0  # A sync has been begun for the commits up to this number.
        self._checkpoint_at = 0.0
        self._check_at = -math.inf
        # The host's record was last committed in this state.
        self._host = HostRecord(alive_at=0, turns_used=0)
        self._offset = 0.0  # The offset is the store's time minus the host's.

        self._failed = False  # The latest checkpoint did not finish.
        self._failure: str | None = None  # This is why checkpoints keep failing.
        self._damage: str | None = None  # The check has found this.
        self._damaged_logs: Path | None = None  # The start has copied them to this folder.
        self._checkpoint_date = 0.0
        self._games_ever = 0  # It counts the games that were dropped, too.
        self._dropped_games = 0

    # The methods below start and end the store's work.

    def set_aside(self) -> Path | None:
        """Start a new evening, and return the folder that has the old one, if anything was stored.

        A damaged or newer store is kept there whole, and a new one gets all that can be read of it.
        """
        if not store_files(self.folder):
            return None
        try:
            return self._move_evening()
        except Unreadable as error:
            with explaining(self.folder):
                saved = salvage(self.folder)
                copies = keep_copies(self.folder, [file.name for file in store_files(self.folder)])
                rebuild(self.folder, saved, self._calendar())
            self.notes += [error.problem, saved.report()]
            return copies

    def load(self, lobby: Lobby, now: float) -> None:
        """Fill a new lobby with what was stored."""
        with explaining(self.folder):
            if not store_files(self.folder):
                (self.folder / MARK_FILE).unlink(missing_ok=True)
                database.create(self._path, HostRecord(self._calendar(), 0))
            if (self.folder / WAL_FILE).exists():
                self._try_on_a_copy(lobby, now)
            self._db = db = database.connect(self._path)
            before = database.read_checkpoint(db)
            self._dropped_games = before.dropped_games
            recovery = self._restore(db, self.folder, lobby, now)
            recovered = database.read_checkpoint(db)
            self._games_ever = recovered.games + recovered.dropped_games
            self._changes = Changes(recovered.number)
            self._keep_damaged_logs(recovery)
            self._save_recovery(db, recovery)
            self._open_logs()
        self._checkpoint_at = now + CHECKPOINT_SECONDS
        self._checkpoint_date = self._calendar()

    def close(self) -> None:
        """Make a last checkpoint. If that fails the logs stay, and the next start reads them."""
        merged = False
        if self._mark:  # Otherwise the store was never loaded.
            with suppress(StoreError), explaining(self.folder):
                for change_log in self._logs:
                    change_log.sync()
                if not self._failed and self._unmerged is None:
                    self._merge(self._changes)
                    merged = True
            self._mark.close()
        for change_log in self._logs:
            change_log.close()
        if self._db:
            self._db.close()
        if merged:
            remove_logs(self.folder)

    def _move_evening(self) -> Path:
        with explaining(self.folder), closing(database.connect(self._path)) as db:
            database.check_results(db)
            self._keep_damaged_logs(recover(db, read_logs(self.folder)))
            database.read(db)  # Without checksums, an older format shows its damage only here.
            db.commit()
            remove_logs(self.folder)
            old = dated_folder(self.folder, "old")
            database.move_evening(db, old / STORE_FILE)
        return old

    def _try_on_a_copy(self, lobby: Lobby, now: float) -> None:
        """Raise if the store cannot be loaded, without touching its files.

        SQLite merges a write-ahead log when it closes, but a refused store must stay as it is.
        """
        with tempfile.TemporaryDirectory() as copy:
            for file in store_files(self.folder):
                shutil.copyfile(file, Path(copy, file.name))
            with closing(database.connect(Path(copy, STORE_FILE))) as db:
                self._restore(db, Path(copy), Lobby(lobby.settings), now)

    def _restore(self, db: sqlite3.Connection, folder: Path, lobby: Lobby, now: float) -> Recovery:
        """Restore the lobby. The caller commits the migrations and the logs' changes."""
        recovery = recover(db, read_logs(folder))
        stored = database.read(db)
        # Only the time that the host was down is read from the calendar.
        host = stored.host
        stopped_on = host.alive_at if host.date is None else host.date
        downtime = max(0, self._calendar() - stopped_on)
        self._offset = host.alive_at + downtime - now
        restore(lobby, stored, now, self._offset)
        return recovery

    def _keep_damaged_logs(self, recovery: Recovery) -> None:
        """If the logs have lost anything, say so, and copy them before they are emptied."""
        if recovery.loss is None:
            return
        copies = keep_copies(self.folder, (*LOG_FILES, MARK_FILE))
        note = recovery.loss
        if recovery.later:
            note += (
                " The later finished games, accounts and bans were saved. Tables at which those "
                "games ended are closed, and the others go on from before the damage."
            )
        note += f" The logs are kept in {copies}"
        self.notes.append(note)
        if recovery.missing:
            self._damaged_logs = copies

    def _save_recovery(self, db: sqlite3.Connection, recovery: Recovery) -> None:
        """Commit what the start has written, or leave that to a checkpoint if a reader is there."""
        try:
            with explaining(self.folder):
                database.trim(db, self._most_bytes)
                db.commit()
        except InUse:
            if recovery.loss:
                raise
            db.rollback()
            self._unmerged = recovery.changes
            return
        if dropped := self._count_dropped():
            self.notes.append(dropped)
        with suppress(InUse), explaining(self.folder):
            db.execute("PRAGMA journal_mode = DELETE").fetchall()
            database.shrink(db)

    def _open_logs(self) -> None:
        for name in LOG_FILES:
            change_log = ChangeLog(self.folder / name)
            self._logs.append(change_log)
            if self._unmerged is None:
                change_log.empty()
        self._mark = Mark(self.folder)
        flush_folder(self.folder)

    # The methods below serve a running host.

    def commit(self, lobby: Lobby, now: float) -> None:
        """Write what the lobby's journal has noted.

        If this raises `StoreError`, nothing that the lobby has queued may be sent.
        """
        journal = lobby.journal
        date = self._calendar()
        rows = self._rows(lobby, now, date)
        if not rows and not journal.moves:
            return
        results = [_json(result_record(lobby, game, date)) for game in journal.results]
        commit = Commit(self._changes.number + 1, journal.moves, rows, results)
        try:
            self._logs[0].append(commit)
        except OSError as error:
            raise cannot_use(self.folder, error) from None
        self._changes.add(commit)
        self._games_ever += len(results)
        journal.clear()

    def status(self) -> StoreStatus:
        """Describe a loaded store. This does not wait for the disk."""
        size = 0
        for file in store_files(self.folder):
            with suppress(FileNotFoundError):  # SQLite's journal comes and goes.
                size += file.stat().st_size
        return StoreStatus(
            size=size,
            checkpoint_date=self._checkpoint_date,
            games=self._games_ever - self._dropped_games,
            dropped_games=self._dropped_games,
            trouble=self._trouble(),
        )

    def warnings(self) -> list[str]:
        """Return the notes on the start, and any trouble that has come up since."""
        return [text for text in (*self.notes, self._failure, self._damage) if text]

    def due_sync(self, _now: float) -> Callable[[], None] | None:
        """Return a sync if there are new commits. It raises `StoreError`."""
        if self._synced == self._changes.number:
            return None
        self._synced = self._changes.number
        # The older log comes first, so that a power cut leaves no gap.
        return partial(self._sync, self._logs[::-1], self._synced)

    def due_upkeep(self, now: float) -> Callable[[], None] | None:
        """Return a checkpoint if one is due, or else the check at the start and then each day."""
        if checkpoint := self.due_checkpoint(now):
            return checkpoint
        if now < self._check_at:
            return None
        self._check_at = now + CHECK_SECONDS
        return self._check

    def due_checkpoint(self, now: float) -> Callable[[], None] | None:
        if self._unmerged:
            # The second log is still needed, so the first goes on growing.
            if now < self._checkpoint_at - CHECKPOINT_SECONDS + RETRY_SECONDS:
                return None
        else:
            size = self._logs[0].size
            if size == 0 or (size < CHECKPOINT_BYTES and now < self._checkpoint_at):
                return None
            self._unmerged = self._changes
            self._changes = Changes(self._changes.number)
            self._logs.reverse()
        self._checkpoint_at = now + CHECKPOINT_SECONDS
        return partial(self._checkpoint, self._unmerged, self._logs[1])

    def look_up(self, lobby: Lobby, lookup: Lookup) -> Callable[[], Found]:
        """Return a function for a thread to call, which finds an account's games."""

        def is_bot(key: str) -> bool:
            account = lobby.accounts.get(key)
            return account is not None and account.bot

        merging = self._unmerged  # A checkpoint's thread may clear this at any moment.
        unmerged = [*(merging.results if merging else ()), *self._changes.results]
        games = OwnGames(self._path, unmerged, lookup.account, self._calendar(), is_bot)
        return partial(games.answer, lookup.request)

    def _trouble(self) -> str | None:
        if self._failure or self._damage:
            return self._failure or self._damage
        if self._damaged_logs and self._damaged_logs.exists():
            return (
                "The change logs were damaged at the start, and some changes were lost. To end "
                f"this warning, move or delete their copies in {self._damaged_logs}"
            )
        if last_rebuilt(self.folder) is not None:
            return (
                "The database was damaged, and was rebuilt from what could be read. Check the "
                "standings, and restore a backup if somebody is missing. To end this warning, "
                f"move or delete the folders damaged-* in {self.folder}"
            )
        return None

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
            self._host = host_record(lobby, now, offset, date)
            rows.append(("host", "", _json(self._host)))
        return rows

    def _host_record_is_stale(self, lobby: Lobby, date: float) -> bool:
        if self._host.date is None:
            return True  # This run of the host has not written it yet.
        return (
            abs(date - self._host.date) >= _ALIVE_EVERY_SECONDS  # The calendar can be set back.
            or lobby.journal.host_changed
            or lobby.tables.turns_used != self._host.turns_used
        )

    # Threads call the methods below.

    def _sync(self, logs: list[ChangeLog], number: int) -> None:
        assert self._mark
        with explaining(self.folder):
            for change_log in logs:
                change_log.sync()
            self._mark.write(number)

    def _checkpoint(self, changes: Changes, change_log: ChangeLog) -> None:
        try:
            with explaining(self.folder):
                self._merge(changes)
                change_log.empty()
        except StoreError as error:
            # One failure is no trouble yet, since a backup holds its lock for a moment.
            if self._failed and self._failure is None:
                self._failure = f"Checkpoints fail, but the change logs keep everything. {error}"
                log.warning("%s", self._failure)
            self._failed = True
            return
        if self._failure:
            log.info("Checkpoints work again.")
        self._failed = False
        self._failure = None
        self._checkpoint_date = self._calendar()
        self._unmerged = None

    def _merge(self, changes: Changes) -> None:
        assert self._db
        with self._db as db:
            db.execute("BEGIN EXCLUSIVE")  # If there is a reader, this fails before any work.
            # An earlier attempt may have failed only after its commit.
            if database.last_commit(db) < changes.number:
                database.write(db, changes)
                database.trim(db, self._most_bytes)
        if dropped := self._count_dropped():
            log.info("%s", dropped)

    def _count_dropped(self) -> str | None:
        """Note how many games have been dropped, and return a sentence if there are new ones."""
        assert self._db
        before = self._dropped_games
        self._dropped_games = database.read_checkpoint(self._db).dropped_games
        if self._dropped_games == before:
            return None
        games = counted(self._dropped_games - before, "finished game")
        return (
            f"The store is full, and has dropped {games}, which makes {self._dropped_games:,} in "
            "all. --store-mib gives it more room."
        )

    def _check(self) -> None:
        try:
            # A connection of its own reads the file afresh, and not SQLite's cache.
            with explaining(self.folder, "read"), closing(database.connect(self._path)) as db:
                database.check_results(db)
        except InUse:
            self._check_at = -math.inf
        except StoreError as error:
            self._damage = str(error)
            log.warning("%s", error)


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
        raise cannot_use(folder, error) from None
    store = Store(folder, calendar, most_mib)
    try:
        yield store
    finally:
        store.close()
        lock.release()
