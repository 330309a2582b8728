"""The change logs, to which a commit goes with one write and no wait for the disk.

The host commits before it sends anything, so a commit has to be cheap, and a transaction in SQLite
is not. A commit is therefore only appended to a file. Once `write` has returned, the system has the
bytes, and they survive a killed process. A thread syncs the file twice a second, and from then on
they survive a power cut too. A checkpoint later moves many commits into the database.

There are two files. While a checkpoint moves one into the database, commits go to the other. Each
commit has a number, and the database knows the last one that it holds, so a start after a crash
applies the commits that follow it, from whichever file.

An entry in a file is the length of its body and the body's CRC-32, in four bytes each, and then the
body, which is a `Commit` in msgpack. A reader skips what is damaged, and finds the next entry.

A log that has lost its end looks like a whole one. So a third file, the mark, holds the number of
the last commit that was synced. It is one such entry, whose body is that number in eight bytes.
"""

import struct
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import msgspec

from nlk_net.io.disk import flush_file
from nlk_server.store.folder import LOG_FILES, MARK_FILE

_HEADER = struct.Struct(">II")  # A header holds the body's length and its CRC-32.
_COMMIT_BEGINS = b"\x94"  # In msgpack, this byte begins an array of four.

# A row is the name of an SQL table, a key in it, and the new record or None to delete it.
Row: TypeAlias = tuple[str, str, bytes | None]


class Commit(msgspec.Struct, array_like=True, gc=False):
    number: int  # Each is one more than the last.
    moves: list[tuple[str, str]]  # Each pair is a game's id and a move.
    rows: list[Row]
    results: list[bytes]  # Each finished game has a record.


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Commit).decode


@dataclass
class Changes:
    """What a run of commits adds up to."""

    number: int  # The last of the commits has this number.
    moves: dict[str, list[str]] = field(default_factory=dict)  # The key is the game's id.
    # A row is found by its SQL table and its key.
    rows: dict[tuple[str, str], bytes | None] = field(default_factory=dict)
    results: list[bytes] = field(default_factory=list)

    def add(self, commit: Commit) -> None:
        self.number = commit.number
        self.results += commit.results
        for game, move in commit.moves:
            self.moves.setdefault(game, []).append(move)
        for kind, key, record in commit.rows:
            self.rows[kind, key] = record
            if kind == "games":  # Such a row always deletes the game.
                self.moves.pop(key, None)


class ChangeLog:
    """One of the two files. The event loop appends to it, and threads do all the rest."""

    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)
        self._file = path.open("ab", buffering=0)
        # Windows does one thing at a time on each handle, and a write must not wait for a sync.
        self._file_to_sync = path.open("ab", buffering=0)
        self.size = path.stat().st_size

    def append(self, commit: Commit) -> None:
        """Write a commit to the end of the file. Raises `OSError`.

        What was only partly written is ignored when it is read.
        """
        data = _entry(_encode(commit))
        self.size += len(data)
        while data:
            written = self._file.write(data)
            data = data[written:]

    def sync(self) -> None:
        if self.size:
            flush_file(self._file_to_sync)

    def empty(self) -> None:
        self._file.truncate(0)
        flush_file(self._file_to_sync)
        self.size = 0

    def close(self) -> None:
        self._file.close()
        self._file_to_sync.close()


class Mark:
    """The file that says how far the logs are on the disk.

    It need not be synced itself, since an older number is still true.
    """

    def __init__(self, folder: Path) -> None:
        path = folder / MARK_FILE
        path.touch(mode=0o600)
        self._file = path.open("wb", buffering=0)

    def write(self, number: int) -> None:
        self._file.seek(0)
        self._file.write(_entry(number.to_bytes(8, "big")))

    def close(self) -> None:
        self._file.close()


@dataclass
class Logs:
    """All that can be read from the two logs and the mark."""

    synced: int  # The commits up to this number had reached the disk. It is 0 if that is unknown.
    commits: dict[int, Commit] = field(default_factory=dict)  # The key is the commit's number.
    torn: bool = False  # A log ends in bytes that are no whole commit.


def read_logs(folder: Path) -> Logs:
    # The mark is read first, so that a running host's logs are never behind it.
    mark = _body_at(_read_if_there(folder / MARK_FILE), 0)
    logs = Logs(synced=int.from_bytes(mark or b"", "big"))
    for name in LOG_FILES:
        _read_commits(_read_if_there(folder / name), logs)
    return logs


def _read_commits(data: bytes, logs: Logs) -> None:
    start = 0
    while start < len(data):
        body = _body_at(data, start)
        if body is not None:
            commit = _decode(body)
            logs.commits[commit.number] = commit
            start += _HEADER.size + len(body)
            continue
        # This entry's length cannot be trusted, so try the next place where a body could begin.
        next_body = data.find(_COMMIT_BEGINS, start + _HEADER.size + 1)
        if next_body < 0:
            logs.torn = True
            return
        start = next_body - _HEADER.size


def _entry(body: bytes) -> bytes:
    return _HEADER.pack(len(body), zlib.crc32(body)) + body


def _body_at(data: bytes, start: int) -> bytes | None:
    """Return the body of the entry that starts here, or None if it is cut short or damaged."""
    body_start = start + _HEADER.size
    if body_start > len(data):
        return None
    size, checksum = _HEADER.unpack_from(data, start)
    # A power cut can leave zeros, which would pass for an empty body with its checksum.
    if size == 0 or body_start + size > len(data):
        return None
    body = data[body_start : body_start + size]
    return body if zlib.crc32(body) == checksum else None


def _read_if_there(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
