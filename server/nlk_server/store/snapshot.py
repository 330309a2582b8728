"""Copying a store to one file, whether its host is running or not, and without its help."""

import sqlite3
from contextlib import closing
from pathlib import Path

from nlk_server.store import database
from nlk_server.store.change_log import read_logs
from nlk_server.store.folder import STORE_FILE
from nlk_server.store.recovery import Recovery, recover

_ATTEMPTS = 3
_LOCK_SECONDS = 60  # A copy waits this long for the host's checkpoint.


def write_snapshot(folder: Path, path: Path) -> None:
    """Copy a sound store to a new file, which is of the present format.

    If the store is damaged, this raises one of `errors.BAD_DATA` and leaves no file.
    """
    recovery = copy_what_is_there(folder, path)
    if recovery.missing:
        path.unlink()
        raise ValueError("some changes in its logs cannot be read")


def copy_what_is_there(folder: Path, path: Path) -> Recovery:
    """Copy a store whose database is sound to a new file, and return what its logs have lost."""
    # A running host may write to a log or switch logs while we read them, which looks like a loss.
    for _ in range(_ATTEMPTS - 1):
        recovery = _copy(folder, path)
        if recovery.loss is None:
            return recovery
        path.unlink()
    return _copy(folder, path)


def _copy(folder: Path, path: Path) -> Recovery:
    # The logs are read first. What a checkpoint takes from them meanwhile is then in the database.
    logs = read_logs(folder)
    path.touch(mode=0o600, exist_ok=False)
    try:
        with (
            closing(database.open_as_it_is(folder / STORE_FILE, _LOCK_SECONDS)) as source,
            closing(sqlite3.connect(path)) as copy,
        ):
            # `backup` would wait for a lock for ever, so the lock is taken first.
            source.execute("BEGIN")
            source.execute("SELECT count(*) FROM sqlite_master").fetchall()
            source.backup(copy)
        with closing(database.connect(path)) as copy, copy:
            database.check_results(copy)
            return recover(copy, logs)
    except BaseException:
        path.unlink()
        raise
