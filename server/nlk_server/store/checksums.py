"""The checksum that each row carries, since SQLite does not notice a changed byte in a value."""

import sqlite3
import zlib


def checksum(kind: str, key: str, content: bytes | str) -> int:
    """Return the checksum of a row. It covers the name of the SQL table, which is `kind`.

    So a row that is found outside any table, in a damaged file, still shows what it is.
    """
    return extend_checksum(zlib.crc32(f"{kind} {key} ".encode()), content)


def extend_checksum(before: int, more: bytes | str) -> int:
    """Return a row's checksum after its content has grown by `more`."""
    return zlib.crc32(more.encode() if isinstance(more, str) else more, before)


def offer_checksums(db: sqlite3.Connection) -> None:
    """Let this connection's SQL call the two functions."""
    db.create_function("checksum", 3, checksum, deterministic=True)
    db.create_function("extend_checksum", 2, extend_checksum, deterministic=True)
