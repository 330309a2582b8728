"""The fast path for reading: one task serves the plain requests of every connection.

To wake a connection's own task, and then to have trio watch its socket anew, costs more than the
move that it brings. So on Linux the sockets stay in an epoll of ours, and a connection's task wakes
only for what its shortcut leaves. Other systems do the same work in that task.
"""

import select
import socket
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import trio

READ_BYTES = 4096
HAS_EPOLL = sys.platform == "linux"

# Given some bytes, it deals with them at once and says so, or does nothing.
Shortcut: TypeAlias = Callable[[bytes], bool]


async def receive(sock: socket.socket, size: int = READ_BYTES, flags: int = 0) -> bytes:
    """Some bytes, or none once the peer has gone."""
    while True:
        try:
            await trio.lowlevel.wait_readable(sock)
            return sock.recv(size, flags)
        except BlockingIOError:
            continue
        except OSError:
            return b""


@dataclass(slots=True)
class _Line:
    socket: socket.socket
    shortcut: Shortcut
    left_over: bytes | Exception = b""
    rung: trio.Event = field(default_factory=trio.Event)


class Switchboard:
    def __init__(self, nursery: trio.Nursery) -> None:
        self._lines: dict[int, _Line] = {}
        if sys.platform == "linux" and HAS_EPOLL:
            self._epoll = select.epoll()
            nursery.start_soon(self._serve)

    async def receive(self, sock: socket.socket, shortcut: Shortcut) -> bytes:
        """As `receive`, without the bytes that `shortcut` takes. Raises what that raises."""
        if sys.platform != "linux" or not HAS_EPOLL:
            while (data := await receive(sock)) and shortcut(data):
                pass
            return data
        self._epoll.register(sock, select.EPOLLIN)
        line = self._lines[sock.fileno()] = _Line(sock, shortcut)
        try:
            await line.rung.wait()
        finally:
            self._unplug(sock.fileno())
        if isinstance(line.left_over, Exception):
            raise line.left_over
        return line.left_over

    def _unplug(self, number: int) -> None:
        if self._lines.pop(number, None) and sys.platform == "linux" and not self._epoll.closed:
            self._epoll.unregister(number)

    async def _serve(self) -> None:
        if sys.platform != "linux":
            return
        with self._epoll:
            while True:
                await trio.lowlevel.wait_readable(self._epoll)
                for number, _ in self._epoll.poll(0):
                    line = self._lines[number]
                    try:
                        data = line.socket.recv(READ_BYTES)
                    except BlockingIOError:
                        continue
                    except OSError:
                        data = b""
                    try:
                        if data and line.shortcut(data):
                            continue
                        line.left_over = data
                    except Exception as error:
                        line.left_over = error
                    self._unplug(number)
                    line.rung.set()
