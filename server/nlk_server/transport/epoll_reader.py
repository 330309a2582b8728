"""The fast path for reading: one task serves the plain requests of every connection.

To wake a connection's own task, and then to have trio watch its socket anew, costs more than the
move that it brings. So on Linux the sockets stay in an epoll of ours, and a connection's task wakes
only for what its `FastPath` leaves. Other systems do the same work in that task.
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
FastPath: TypeAlias = Callable[[bytes], bool]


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
class _Waiter:
    socket: socket.socket
    fast_path: FastPath
    left_over: bytes | Exception = b""
    woken: trio.Event = field(default_factory=trio.Event)


class EpollReader:
    def __init__(self, nursery: trio.Nursery) -> None:
        self._waiters: dict[int, _Waiter] = {}
        if sys.platform == "linux" and HAS_EPOLL:
            self._epoll = select.epoll()
            nursery.start_soon(self._serve)

    async def receive(self, sock: socket.socket, fast_path: FastPath) -> bytes:
        """As `receive`, without the bytes that `fast_path` takes. Raises what that raises."""
        if sys.platform != "linux" or not HAS_EPOLL:
            while (data := await receive(sock)) and fast_path(data):
                pass
            return data
        self._epoll.register(sock, select.EPOLLIN)
        waiter = self._waiters[sock.fileno()] = _Waiter(sock, fast_path)
        try:
            await waiter.woken.wait()
        finally:
            self._unregister(sock.fileno())
        if isinstance(waiter.left_over, Exception):
            raise waiter.left_over
        return waiter.left_over

    def _unregister(self, number: int) -> None:
        if self._waiters.pop(number, None) and sys.platform == "linux" and not self._epoll.closed:
            self._epoll.unregister(number)

    async def _serve(self) -> None:
        if sys.platform != "linux":
            return
        with self._epoll:
            while True:
                await trio.lowlevel.wait_readable(self._epoll)
                for number, _ in self._epoll.poll(0):
                    waiter = self._waiters[number]
                    try:
                        data = waiter.socket.recv(READ_BYTES)
                    except BlockingIOError:
                        continue
                    except OSError:
                        data = b""
                    try:
                        if data and waiter.fast_path(data):
                            continue
                        waiter.left_over = data
                    except Exception as error:
                        waiter.left_over = error
                    self._unregister(number)
                    waiter.woken.set()
