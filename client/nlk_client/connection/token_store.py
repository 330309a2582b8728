"""Tokens on disk, so that running the same command again returns to the same seat.

A host gives each player a token, which resumes their session. A ticket is a file that holds one
token. One identity (a host, a name, and person or bot) may have several tickets, because two
clients side by side must be two players. So each running client locks its ticket, and a new client
takes the most fitting ticket that nobody holds, or else makes one. The system frees a lock however
its process ends, so the ticket of a client that crashed is free for its successor.
"""

import hashlib
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Self

import msgspec

from nlk_net.io.files import Busy, Damaged, FileProblem, JsonFile, Missing

FORMAT = 1
_STALE_SECONDS = 30 * 24 * 3600


class _Record(msgspec.Struct):
    version: int
    token: str = ""
    place: str = ""
    left: bool = False  # The player quit on purpose, so no seat waits for this token.


class Ticket:
    """A token, and the place that it was last used to ask for. With no path it is not saved."""

    def __init__(self, path: Path | None = None) -> None:
        self.token = ""
        self.place = ""
        self._file = _ticket_file(path) if path else None

    @classmethod
    def _held(cls, file: JsonFile[_Record], record: _Record) -> Self:
        """Return a ticket that writes through `file`, which is the object that holds the lock."""
        ticket = cls()
        ticket.token = record.token
        ticket.place = record.place
        ticket._file = file
        return ticket

    def save(self, token: str, place: str, *, left: bool = False) -> None:
        self.token = token
        self.place = place
        if self._file:
            # A full or read-only disk costs only the return after a crash.
            with suppress(FileProblem):
                self._file.write(_Record(FORMAT, token, place, left))


@contextmanager
def claim_ticket(folder: Path, identity: str, place: str) -> Iterator[Ticket]:
    """Hold a free ticket of this identity, preferring one that was used for this place.

    If the folder cannot be used, the ticket is kept in memory only.
    """
    with ExitStack() as locks:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _remove_stale(folder)
            ticket = _lock_first_free(_candidates(folder, identity, place), locks)
        except (OSError, FileProblem):
            ticket = Ticket()
        yield ticket


def _ticket_file(path: Path) -> JsonFile[_Record]:
    return JsonFile(path, _Record, FORMAT)


def _read(file: JsonFile[_Record]) -> _Record:
    """Return a ticket's record, which is blank if the file is missing or damaged."""
    try:
        return file.read()
    except (Missing, Damaged):
        return _Record(FORMAT)


def _candidates(folder: Path, identity: str, place: str) -> Iterator[Path]:
    """Yield the identity's saved tickets, the most fitting first, and then unused names."""
    # The identity is hashed so that no name which a user typed becomes part of a path.
    stem = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:16]
    saved = list(folder.glob(f"{stem}-*.json"))
    records = {}
    for path in saved:
        with suppress(FileProblem):  # A newer or unreadable ticket is left alone.
            records[path] = _read(_ticket_file(path))

    def rank(path: Path) -> tuple[bool, bool, int, Path]:
        """Order by: for this place, then not left on purpose, then the lowest number."""
        record = records[path]
        return record.place != place, record.left, len(path.name), path

    yield from sorted(records, key=rank)
    for number in count(1):
        path = folder / f"{stem}-{number}.json"
        if path not in saved:
            yield path


def _lock_first_free(paths: Iterator[Path], locks: ExitStack) -> Ticket:
    while True:
        file = _ticket_file(next(paths))
        try:
            locks.enter_context(file.locked(wait_seconds=0))
        except Busy:
            continue
        # It is read again, since its last holder may have written it after it was ranked.
        record = _read(file)
        return Ticket._held(file, record)


def _remove_stale(folder: Path) -> None:
    oldest_kept = time.time() - _STALE_SECONDS
    for path in folder.glob("*.json"):
        with suppress(OSError, FileProblem):
            if path.stat().st_mtime < oldest_kept:
                file = _ticket_file(path)
                with file.locked(wait_seconds=0):
                    file.remove()
