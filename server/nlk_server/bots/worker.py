"""A process that searches for house bots: it reads a job a line, and writes a move a line."""

import os
import sys
from contextlib import suppress

import msgspec

from nlk_net.bots.levels import strategy_for, uses_compiled_code
from nlk_net.bots.search import Search
from nlk_net.bots.turn import Position

COMPILING_LINE = "compiling"  # a line that may come before a move


def _tell(line: str) -> None:
    os.write(sys.stdout.fileno(), f"{line}\n".encode())


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    with suppress(OSError, msgspec.DecodeError):  # the host has been killed
        for line in sys.stdin.buffer:
            level, search, position = msgspec.json.decode(line, type=tuple[str, Search, Position])
            if uses_compiled_code(level, search):
                search.load(lambda: _tell(COMPILING_LINE))
            _tell(strategy_for(level, search)(position.turn()))
