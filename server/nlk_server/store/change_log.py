"""The change logs, to which a commit goes with one write and no wait for the disk.

The host commits before it sends anything, so a commit has to be cheap, and a transaction in SQLite
is not. A commit is therefore only appended to a file. Once `write` has returned, the system has the
bytes, and they survive a killed process. A checkpoint later moves many commits into the database.

There are two files. While a checkpoint moves one into the database, commits go to the other. Each
commit has a number, and the database knows the last one that it holds, so a start after a crash
applies the commits that follow it, from whichever file.

An entry in a file is the length of its body and the body's CRC-32, in four bytes each, and then the
body, which is a `Commit` in msgpack. An entry that is cut short or damaged ends the file.
"""

import os
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import msgspec

NAMES = ("changes-a.log", "changes-b.log")
_HEADER = struct.Struct(">II")  # A header holds the body's length and its CRC-32.

# A row is the name of an SQL table, a key in it, and the new record or None to delete it.
Row: TypeAlias = tuple[str, str, bytes | None]


class Commit(msgspec.Struct, array_like=True):
    number: int  # Each is one more than the last.
    moves: list[tuple[str, str]]  # Each pair is a game's id and a move.
    rows: list[Row]
    results: list[bytes]  # Each finished game has a record.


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
    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)
        self._file = path.open("ab", buffering=0)
        self.size = 0

    def append(self, commit: Commit) -> None:
        """Write a commit to the end of the file. Raises `OSError`.

        What was only partly written is ignored when it is read.
        """
        body = msgspec.msgpack.encode(commit)
        data = _HEADER.pack(len(body), zlib.crc32(body)) + body
        self.size += len(data)
        while data:
            written = self._file.write(data)
            data = data[written:]

    def empty(self) -> None:
        self._file.truncate(0)
        os.fsync(self._file.fileno())
        self.size = 0

    def close(self) -> None:
        self._file.close()


def read_commits(folder: Path) -> dict[int, Commit]:
    """Return the whole commits in both files, by number."""
    commits = {}
    for name in NAMES:
        path = folder / name
        if path.exists():
            for commit in _commits(path.read_bytes()):
                commits[commit.number] = commit
    return commits


def changes_after(number: int, commits: dict[int, Commit]) -> Changes:
    """Add up the commits that follow this number, as far as the first gap.

    There can be a gap if a power cut has lost the end of the older file.
    """
    changes = Changes(number)
    while commit := commits.get(changes.number + 1):
        changes.add(commit)
    return changes


def _commits(data: bytes) -> Iterator[Commit]:
    start = 0
    while start + _HEADER.size <= len(data):
        size, checksum = _HEADER.unpack_from(data, start)
        start += _HEADER.size
        body = data[start : start + size]
        # A power cut can leave zeros, which would pass for an empty body with its checksum.
        if size == 0 or len(body) < size or zlib.crc32(body) != checksum:
            return
        yield msgspec.msgpack.decode(body, type=Commit)
        start += size
