"""Taking new connections from a listening socket."""

import socket
from collections.abc import Callable

import trio

from nlk_server.door import source_of

_RETRY_SECONDS = 0.1
_AT_ONCE = 64  # one a turn would let a busy host's backlog overflow


async def accept(listener: socket.socket, attach: Callable[[socket.socket, str], None]) -> None:
    listener.setblocking(False)
    while True:
        await trio.lowlevel.wait_readable(listener)
        try:
            for _ in range(_AT_ONCE):
                sock, (address, *_) = listener.accept()
                attach(sock, source_of(address))
        except (BlockingIOError, ConnectionError):
            continue
        except OSError:
            # Out of file descriptors or memory: those already here play on meanwhile.
            await trio.sleep(_RETRY_SECONDS)
