"""Reading the rows of a damaged SQLite file, page by page and without SQLite.

SQLite reaches a row through the file's header, the schema and a tree of pages, so one bad page near
the top hides all that is below it. But the rows themselves lie in the trees' leaves, and each leaf
can be read on its own. Then a bad page costs only the rows that it held. Python's `sqlite3` has no
way to do that, so this follows https://www.sqlite.org/fileformat.html.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TypeAlias

PAGE_SIZE = 4096  # Every release has used this size, so the file's header need not be trusted.
_TABLE_LEAF = 13  # A page that holds a table's rows begins with this byte.
_LEAF_HEADER_SIZE = 8
_RESERVED_AT = 20  # The file's header says here how many bytes of each page are left unused.
_MOST_ROW_BYTES = 1024 * 1024  # A row that claims to be longer is damaged.
# The types of columns below 12, which are no texts or blobs, take so many bytes.
_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)
_NULL, _ZERO, _ONE = 0, 8, 9

Value: TypeAlias = int | str | bytes | None


def read_rows(path: Path) -> Iterator[tuple[int, list[Value]]]:
    """Yield the id and the values of each row that can be found, from whichever table.

    A row that looks whole may still be damaged. Raises `OSError`.
    """
    with path.open("rb") as file:
        header = file.read(PAGE_SIZE)
        reserved = header[_RESERVED_AT] if len(header) > _RESERVED_AT else 0
        # SQLite reserves nothing unless it was built to, as Apple's is. The byte may be damaged.
        usable_size = PAGE_SIZE - reserved if reserved == 12 else PAGE_SIZE
        pages = -(-path.stat().st_size // PAGE_SIZE)
        for number in range(2, pages + 1):  # The first page holds only the schema.
            page = _read_page(file, number)
            for start in _cells_in(page):
                try:
                    yield _read_row(file, page, start, usable_size)
                except (IndexError, ValueError):
                    continue


def _read_page(file: BinaryIO, number: int) -> bytes:
    if number < 1:
        raise ValueError("there is no such page")
    file.seek((number - 1) * PAGE_SIZE)
    return file.read(PAGE_SIZE)


def _cells_in(page: bytes) -> tuple[int, ...]:
    """Return where each row of a page starts. A page that is no table's leaf has none."""
    if len(page) < _LEAF_HEADER_SIZE or page[0] != _TABLE_LEAF:
        return ()
    count = int.from_bytes(page[3:5], "big")
    count = min(count, (len(page) - _LEAF_HEADER_SIZE) // 2)
    return struct.unpack_from(f">{count}H", page, _LEAF_HEADER_SIZE)


def _read_row(file: BinaryIO, page: bytes, start: int, usable_size: int) -> tuple[int, list[Value]]:
    size, start = _read_varint(page, start)
    row_id, start = _read_varint(page, start)
    if size > _MOST_ROW_BYTES:
        raise ValueError("the row is too long")
    end = start + _size_in_leaf(size, usable_size)
    payload = page[start:end]
    # The rest of a long row is in a chain of pages. Each begins with the number of the next.
    next_page = page[end : end + 4]
    while len(payload) < size:
        overflow = _read_page(file, int.from_bytes(next_page, "big"))
        if len(overflow) < PAGE_SIZE:
            raise ValueError("the file is cut short")
        next_page = overflow[:4]
        payload += overflow[4:usable_size]
    return row_id, _decode_values(payload[:size])


def _size_in_leaf(size: int, usable_size: int) -> int:
    """Return how many bytes of a row of this size are in the leaf itself, by SQLite's formula."""
    most = usable_size - 35
    if size <= most:
        return size
    least = (usable_size - 12) * 32 // 255 - 23
    wanted = least + (size - least) % (usable_size - 4)
    return wanted if wanted <= most else least


def _decode_values(payload: bytes) -> list[Value]:
    """Decode a row, which is a header with each column's type, and then the columns' bytes."""
    header_size, in_header = _read_varint(payload, 0)
    start = header_size
    values: list[Value] = []
    while in_header < header_size:
        kind, in_header = _read_varint(payload, in_header)
        size = (kind - 12) // 2 if kind >= 12 else _SIZES[kind]
        values.append(_decode_value(kind, payload[start : start + size]))
        start += size
    return values


def _decode_value(kind: int, data: bytes) -> Value:
    if kind >= 12:
        return data.decode() if kind % 2 else data
    if kind == _NULL:
        return None
    if kind in (_ZERO, _ONE):
        return kind - _ZERO
    return int.from_bytes(data, "big", signed=True)  # The store has no column of real numbers.


def _read_varint(data: bytes, start: int) -> tuple[int, int]:
    """Return a number that has seven bits in each byte, and the place after it."""
    number = 0
    for place in range(start, start + 8):
        number = number << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return number, place + 1
    raise ValueError("the number is too large")
