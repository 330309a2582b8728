"""The files of a store, and the folders beside them in which old or damaged ones are kept."""

import shutil
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from nlk_net.io.disk import flush_file, flush_folder

STORE_FILE = "store.sqlite3"
JOURNAL_FILE = f"{STORE_FILE}-journal"  # With it SQLite undoes a checkpoint that was cut short.
WAL_FILE = f"{STORE_FILE}-wal"  # A killed host of format 1 left its latest commits here.
LOG_FILES = ("changes-a.log", "changes-b.log")
MARK_FILE = "changes.synced"
_ALL_FILES = (STORE_FILE, JOURNAL_FILE, WAL_FILE, *LOG_FILES, MARK_FILE)


def store_files(folder: Path) -> list[Path]:
    """Return those of the store's files that exist. The mark holds no data, so alone it is none."""
    names = [name for name in _ALL_FILES if (folder / name).exists()]
    if names == [MARK_FILE]:
        return []
    return [folder / name for name in names]


def remove_logs(folder: Path) -> None:
    """Delete the change logs and their mark, once the database holds all that they do."""
    for name in (*LOG_FILES, MARK_FILE):
        (folder / name).unlink(missing_ok=True)


def dated_folder(folder: Path, word: str) -> Path:
    """Make a new folder in this one, whose name begins with the word and today's date."""
    return Path(tempfile.mkdtemp(prefix=time.strftime(f"{word}-%Y-%m-%d-"), dir=folder))


def last_rebuilt(folder: Path) -> float | None:
    """Return the date at which a damaged database was last set aside, if its copy is still here."""
    copies = folder.glob(f"damaged-*/{STORE_FILE}")
    return max((copy.stat().st_mtime for copy in copies), default=None)


def keep_copies(folder: Path, names: Iterable[str]) -> Path:
    """Copy damaged files to a new folder beside them, and return it once they are on the disk."""
    copies = dated_folder(folder, "damaged")
    try:
        for name in names:
            if (folder / name).exists():
                (copies / name).touch(mode=0o600)
                with (folder / name).open("rb") as file, (copies / name).open("wb") as copy:
                    shutil.copyfileobj(file, copy)
                    flush_file(copy)
    except BaseException:
        shutil.rmtree(copies, ignore_errors=True)
        raise
    flush_folder(copies)
    flush_folder(folder)
    return copies
