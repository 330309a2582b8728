"""A process that searches for a host's hard bots: a position a line in, a move a line out."""

import os
import sys
from contextlib import suppress

import msgspec

from nlk_net.bots import hard
from nlk_net.bots.turn import Position

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    with suppress(OSError, msgspec.DecodeError):  # the host has been killed
        for line in sys.stdin.buffer:
            move = hard(msgspec.json.decode(line, type=Position).turn())
            os.write(sys.stdout.fileno(), f"{move}\n".encode())
