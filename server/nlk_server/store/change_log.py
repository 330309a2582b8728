"""Where a commit goes: the end of a file, with one write and no wait for the disk.

There are two files. While a checkpoint moves one into the database, commits go to the other.
"""

import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

NAMES = ("changes-a.log", "changes-b.log")


class Commit(msgspec.Struct, array_like=True):
    number: int  # each is one more than the last
    moves: list[tuple[str, str]]  # game, move
    rows: list[tuple[str, str, bytes | None]]  # SQL table, key, and record, or None to delete it
    results: list[bytes]


@dataclass
class Changes:
    """Commits added up."""

    number: int  # of the last
    moves: dict[str, list[str]] = field(default_factory=dict)
    rows: dict[tuple[str, str], bytes | None] = field(default_factory=dict)
    results: list[bytes] = field(default_factory=list)

    def add(self, commit: Commit) -> None:
        self.number = commit.number
        self.results += commit.results
        for game, move in commit.moves:
            self.moves.setdefault(game, []).append(move)
        for kind, key, record in commit.rows:
            self.rows[kind, key] = record
            if kind == "games":
                self.moves.pop(key, None)


class ChangeLog:
    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)
        self._file = path.open("ab", buffering=0)
        self.size = 0

    def append(self, commit: Commit) -> None:
        """Raises `OSError`. What was only partly written is ignored when it is read."""
        body = msgspec.msgpack.encode(commit)
        data = len(body).to_bytes(4, "big") + zlib.crc32(body).to_bytes(4, "big") + body
        self.size += len(data)
        while data:
            data = data[self._file.write(data) :]

    def empty(self) -> None:
        self._file.truncate(0)
        os.fsync(self._file.fileno())
        self.size = 0

    def close(self) -> None:
        self._file.close()


def read_commits(folder: Path) -> dict[int, Commit]:
    paths = [folder / name for name in NAMES if (folder / name).exists()]
    return {commit.number: commit for path in paths for commit in _commits(path.read_bytes())}


def changes_after(number: int, commits: dict[int, Commit]) -> Changes:
    """All that follow this commit without a gap. A power cut may have lost the end of a file."""
    changes = Changes(number)
    while commit := commits.get(changes.number + 1):
        changes.add(commit)
    return changes


def _commits(data: bytes) -> Iterator[Commit]:
    start = 0
    while size := int.from_bytes(data[start : start + 4], "big"):
        body = data[start + 8 : start + 8 + size]
        if zlib.crc32(body).to_bytes(4, "big") != data[start + 4 : start + 8] or len(body) < size:
            return
        yield msgspec.msgpack.decode(body, type=Commit)
        start += 8 + size
