"""Which bot a worker is waiting for, kept in shared memory.

The supervisor can read it even when the bot has crashed the worker, or never releases the GIL.
"""

import mmap
from pathlib import Path
from typing import NamedTuple

_BYTES = 8
_STARTING = 16  # above any entrant's number
_COUNT = 32


class Wait(NamedTuple):
    entrant: int
    starting: bool
    number: int  # tells this wait from the one before


class Watchdog:
    def __init__(self, path: Path) -> None:
        with path.open("a+b") as file:
            file.write(bytes(_BYTES - file.tell()))
            file.flush()
            self._memory = mmap.mmap(file.fileno(), _BYTES)
        self._cell = memoryview(self._memory).cast("q")
        self._count = 0

    def set(self, entrant: int, *, starting: bool = False) -> None:
        self._count += _COUNT
        self._cell[0] = self._count + _STARTING * starting + entrant

    def clear(self) -> None:
        self._cell[0] = 0

    def read(self) -> Wait | None:
        value = self._cell[0]
        return Wait(value % _STARTING, bool(value & _STARTING), value) if value else None

    def close(self) -> None:
        self._cell.release()
        self._memory.close()
