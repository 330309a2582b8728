"""Tokens on disk, so that running the same command again returns to the same seat.

A host gives each player a token, which resumes their session. A ticket is a file that holds one
token, and where that came from. Tickets are filed by identity, which is a text that the caller
makes from a host and a name. One identity may have several tickets, because two clients side by
side must be two players. So each running client locks its ticket, and a new client takes the most
fitting ticket that nobody holds, or else makes one. The system frees a lock however its process
ends, so the ticket of a client that crashed is free for its successor.
"""

import hashlib
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Self

import msgspec

from nlk_net.io.files import Busy, Damaged, FileProblem, JsonFile, Missing, Unwritable

FORMAT = 2
NO_ACCOUNT = ""
_STALE_SECONDS = 30 * 24 * 3600


class Origin(msgspec.Struct, frozen=True):
    """Who issued a token, and to whom. The defaults say that neither is known.

    `host` is the host's id. `account` is the account's label, or `NO_ACCOUNT` for a guest.
    """

    host: str = ""
    account: str | None = None
    sealing: bool = False  # The host takes sealed tokens, so this one never goes in the clear.

    def may_be(self, host_id: str, account: str) -> bool:
        """Return whether the token is not known to be another host's or another account's."""
        return self.host in ("", host_id) and self.account in (None, NO_ACCOUNT, account)


class _Record(msgspec.Struct):
    version: int
    token: str = ""
    place: str = ""
    left: bool = False  # The player quit on purpose, so no seat waits for this token.
    origin: Origin = Origin()  # Format 1 has none.


class Ticket:
    """A token, and the place that it was last used to ask for. With no path it is not saved."""

    def __init__(self, path: Path | None = None) -> None:
        self.token = ""
        self.place = ""
        self.left = False
        self.origin = Origin()
        self._file = _ticket_file(path) if path else None
        self._inherited_from: Ticket | None = None

    @classmethod
    def _held(cls, file: JsonFile[_Record], record: _Record) -> Self:
        """Return a ticket that writes through `file`, which is the object that holds the lock."""
        ticket = cls()
        ticket.token = record.token
        ticket.place = record.place
        ticket.left = record.left
        ticket.origin = record.origin
        ticket._file = file
        return ticket

    def save(self, token: str, place: str, *, left: bool = False) -> None:
        self.token = token
        self.place = place
        self.left = left
        if self._file is None:
            return
        # A full or read-only disk costs only the return after a crash.
        with suppress(FileProblem):
            self._file.write(_Record(FORMAT, token, place, left, self.origin))
            older = self._inherited_from
            # The token's host is known now, so no copy may stay that is filed by address.
            if older and older._file and older.token == token:
                older._file.remove()
                self._inherited_from = None


def inherit(ticket: Ticket, older: Ticket) -> None:
    """Give a ticket an older one's token. The older file goes once a host accepts that token."""
    ticket.token = older.token
    ticket.place = older.place
    ticket.left = older.left
    ticket.origin = Origin()
    ticket._inherited_from = older


@contextmanager
def claim_ticket(folder: Path, identity: str, place: str) -> Iterator[Ticket]:
    """Hold a free ticket of this identity, preferring one that was used for this place.

    If the folder cannot be used, the ticket is kept in memory only.
    """
    with ExitStack() as locks:
        try:
            _prepare(folder)
            ticket = _lock_first_free(_candidates(folder, identity, place), locks)
        except (OSError, FileProblem):
            ticket = Ticket()
        yield ticket


@contextmanager
def claim_sole_ticket(folder: Path, identity: str) -> Iterator[Ticket]:
    """Hold the ticket of an identity that only one client can have at a time.

    Raises `Busy` if another client holds it, and `Unwritable` if that cannot be found out.
    """
    try:
        _prepare(folder)
    except OSError as error:
        raise Unwritable(folder, str(error)) from error
    file = _ticket_file(folder / f"{_stem(identity)}.json")
    with file.locked(wait_seconds=0):
        try:
            ticket = Ticket._held(file, _read(file))
        except FileProblem:  # A newer or unreadable ticket is left alone.
            ticket = Ticket()
        yield ticket


def has_tickets(folder: Path, identity: str) -> bool:
    return bool(_saved_paths(folder, identity))


def is_in_use(folder: Path, identity: str) -> bool:
    """Return whether a running client holds one of this identity's tickets."""
    for path in _saved_paths(folder, identity):
        try:
            with _ticket_file(path).locked(wait_seconds=0):
                pass
        except FileProblem as problem:
            if isinstance(problem, Busy):
                return True
    return False


def _prepare(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _remove_stale(folder)


def _stem(identity: str) -> str:
    # The identity is hashed so that no name which a user typed becomes part of a path.
    return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:16]


def _saved_paths(folder: Path, identity: str) -> list[Path]:
    try:
        return list(folder.glob(f"{_stem(identity)}-*.json"))
    except OSError:
        return []


def _ticket_file(path: Path) -> JsonFile[_Record]:
    return JsonFile(path, _Record, FORMAT, oldest=1)


def _read(file: JsonFile[_Record]) -> _Record:
    """Return a ticket's record, which is blank if the file is missing or damaged."""
    try:
        return file.read()
    except (Missing, Damaged):
        return _Record(FORMAT)


def _candidates(folder: Path, identity: str, place: str) -> Iterator[Path]:
    """Yield the identity's saved tickets, the most fitting first, and then unused names."""
    saved = _saved_paths(folder, identity)
    records = {}
    for path in saved:
        with suppress(FileProblem):  # A newer or unreadable ticket is left alone.
            records[path] = _read(_ticket_file(path))

    def rank(path: Path) -> tuple[bool, bool, int, Path]:
        """Return a sort key that prefers this place, then no deliberate quit, then a low number."""
        record = records[path]
        return record.place != place, record.left, len(path.name), path

    yield from sorted(records, key=rank)
    for number in count(1):
        path = folder / f"{_stem(identity)}-{number}.json"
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
