"""Tokens on disk, so that running the same command again returns to the same seat.

Each running client locks its own ticket file. The system frees the lock when the process ends,
however it ends, so two clients side by side are two players, and a new one finds a free ticket.
"""

import hashlib
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

import filelock
import msgspec

from nlk_client.folders import write_private

FORMAT = 1
_STALE_SECONDS = 30 * 24 * 3600


class _Version(msgspec.Struct):
    version: int


class _Record(_Version):
    token: str = ""
    place: str = ""
    left: bool = False  # on purpose, so no seat waits for it


class Ticket:
    """A token, and the place that it was last used to ask for. With no path it is not saved."""

    def __init__(self, path: Path | None = None) -> None:
        self.token = ""
        self.place = ""
        self._path = path

    def save(self, token: str, place: str, *, left: bool = False) -> None:
        self.token, self.place = token, place
        if self._path:
            # A full or read-only disk costs only the return after a crash.
            with suppress(OSError):
                write_private(self._path, msgspec.json.encode(_Record(FORMAT, token, place, left)))


@contextmanager
def claim_ticket(folder: Path, identity: str, place: str) -> Iterator[Ticket]:
    """A ticket of this identity that no running client holds, for this place if there is one."""
    stem = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:16]
    with ExitStack() as held:
        ticket = Ticket()
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _remove_stale(folder)
            saved = sorted(folder.glob(f"{stem}-*.json"), key=lambda path: (len(path.name), path))
            saved.sort(key=lambda path: (_read(path).place != place, _read(path).left))
            for path in _then_new(saved, folder, stem):
                if _read(path).version <= FORMAT and _lock(path, held):
                    ticket, record = Ticket(path), _read(path)
                    ticket.token, ticket.place = record.token, record.place
                    break
        yield ticket


def _then_new(saved: list[Path], folder: Path, stem: str) -> Iterator[Path]:
    yield from saved
    yield from (folder / f"{stem}-{number}.json" for number in count(1))


def _lock(path: Path, held: ExitStack) -> bool:
    try:
        held.enter_context(filelock.FileLock(path.with_suffix(".lock"), timeout=0, mode=0o600))
    except filelock.Timeout:
        return False
    return True


def _read(path: Path) -> _Record:
    try:
        data = path.read_bytes()
        version = msgspec.json.decode(data, type=_Version).version
        return _Record(version) if version > FORMAT else msgspec.json.decode(data, type=_Record)
    except (OSError, ValueError, msgspec.MsgspecError):
        return _Record(FORMAT)


def _remove_stale(folder: Path) -> None:
    for path in folder.glob("*.json"):
        with suppress(OSError), ExitStack() as held:
            if path.stat().st_mtime < time.time() - _STALE_SECONDS and _lock(path, held):
                path.unlink()
                path.with_suffix(".lock").unlink()
