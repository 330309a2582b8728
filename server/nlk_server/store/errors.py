"""Telling a damaged store from a failing disk, and what to say of each."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec

from nlk_net.text import harmless
from nlk_server.store.folder import STORE_FILE
from nlk_server.store.migrations import NewerFormat

# Reading what is damaged can raise any of these.
BAD_DATA = (sqlite3.Error, msgspec.MsgspecError, ValueError, LookupError, TypeError)
_DISK_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_READONLY")
_LONGEST_DETAIL = 80

Action: TypeAlias = Literal["write to", "read", "copy"]
_ADVICE: dict[Action, str] = {
    "write to": (
        "If the disk is full, free some space and start again: no announced move is lost. "
        "--data chooses another folder."
    ),
    "read": "Check the disk, and who owns the folder.",
    "copy": "That needs the store's owner, and room for the copy in the temporary folder.",
}


class StoreError(Exception):
    """The store cannot be used. The message says what is wrong, and what to do."""


class Unreadable(StoreError):
    """The store is damaged or from a newer version. The message has two parts."""

    def __init__(self, problem: str, advice: str) -> None:
        super().__init__(f"{problem} {advice}")
        self.problem = problem
        self.advice = advice


class InUse(StoreError):
    """Another program holds a lock on the database."""


@contextmanager
def explaining(folder: Path, action: Action = "write to") -> Iterator[None]:
    """Turn all that can go wrong with the store in this folder into a `StoreError`."""
    path = folder / STORE_FILE
    try:
        yield
    except NewerFormat as newer:
        raise Unreadable(
            f"The store {path} is from a newer nlk ({newer}).",
            "Upgrade nlk. Or --fresh sets it aside, and goes on with what this nlk can read.",
        ) from None
    except OSError as error:
        raise cannot_use(folder, error, action) from None
    except BAD_DATA as error:
        if _error_name(error).startswith("SQLITE_BUSY"):
            raise InUse(
                f"Another program, such as a backup tool, holds a lock on {path}. Close it. "
                "`nlk admin backup` makes a copy without holding up the host."
            ) from None
        if is_the_disks_fault(error, path):
            raise cannot_use(folder, error, action) from None
        raise Unreadable(
            f"The store {path} is damaged ({detail_of(error)}).",
            "`nlk host --fresh` keeps the damaged files, and starts a new evening with every "
            "account and finished game that can be read. Or use `nlk admin restore`.",
        ) from None


def cannot_use(folder: Path, error: Exception, action: Action = "write to") -> StoreError:
    reason = error.strerror if isinstance(error, OSError) and error.strerror else error
    return StoreError(f"Cannot {action} the store in {folder}: {reason}. {_ADVICE[action]}")


def detail_of(error: Exception) -> str:
    return harmless(str(error)[:_LONGEST_DETAIL])  # It may quote damaged bytes.


def is_the_disks_fault(error: Exception, path: Path) -> bool:
    name = _error_name(error)
    if name == "SQLITE_CANTOPEN" and not os.path.lexists(path):
        return False  # Only the logs are left.
    if name == "SQLITE_READONLY" and os.access(path, os.W_OK):
        return False  # A byte of SQLite's header can forbid writing.
    return name.startswith(_DISK_ERRORS)


def _error_name(error: Exception) -> str:
    return getattr(error, "sqlite_errorname", "")
