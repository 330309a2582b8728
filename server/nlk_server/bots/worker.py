"""A process that searches for house bots: a level and a position a line in, a move a line out."""

import os
import sys
from contextlib import suppress

import msgspec

from nlk_net.bots.levels import strategy_for
from nlk_net.bots.search import fast
from nlk_net.bots.turn import Position

COMPILING = "compiling"  # a line that may come before a move


def _tell(line: str) -> None:
    os.write(sys.stdout.fileno(), f"{line}\n".encode())


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    with suppress(OSError, msgspec.DecodeError):  # the host has been killed
        for line in sys.stdin.buffer:
            level, position = msgspec.json.decode(line, type=tuple[str, Position])
            if level == "expert" and fast.INSTALLED:
                fast.load(lambda: _tell(COMPILING))
            _tell(strategy_for(level)(position.turn()))
