"""Waiting for many sockets at once.

To wake a task for each connection, and then to have trio watch its socket anew, costs more than the
move that it brings. So on Linux one task waits on an epoll of ours, and reports all that are ready.
"""

import select
import sys
from collections.abc import Callable

import trio

from nlk_server.transport.connection import Connection

HAS_EPOLL = sys.platform == "linux"
_MOST_AT_ONCE = 256  # The first of a batch waits for the last before anything is sent.


class Poller:
    """A poller calls `on_readable` with the watched connections that have input.

    This class works on any system, with a task for each connection.
    """

    def __init__(
        self, nursery: trio.Nursery, on_readable: Callable[[list[Connection]], None]
    ) -> None:
        self._nursery = nursery
        self._on_readable = on_readable
        self._scopes: dict[Connection, trio.CancelScope] = {}

    def watch(self, connection: Connection) -> None:
        scope = self._scopes[connection] = trio.CancelScope()
        self._nursery.start_soon(self._wait_for, connection, scope)

    def unwatch(self, connection: Connection) -> None:
        if scope := self._scopes.pop(connection, None):
            scope.cancel()

    async def catch_up(self) -> None:
        """Return once the input that is waiting now has been reported."""
        # Trio looks for input in one turn of its loop, and runs those tasks in the next.
        for _ in range(2):
            await trio.lowlevel.checkpoint()

    async def _wait_for(self, connection: Connection, scope: trio.CancelScope) -> None:
        with scope:
            while not scope.cancel_called:
                await trio.lowlevel.wait_readable(connection.socket)
                if not scope.cancel_called:
                    self._on_readable([connection])


if sys.platform == "linux":

    class _EpollPoller(Poller):
        def __init__(
            self, nursery: trio.Nursery, on_readable: Callable[[list[Connection]], None]
        ) -> None:
            super().__init__(nursery, on_readable)
            self._epoll = select.epoll()
            self._watched: dict[int, Connection] = {}
            nursery.start_soon(self._wait_for_all)

        def watch(self, connection: Connection) -> None:
            self._watched[connection.socket.fileno()] = connection
            self._epoll.register(connection.socket, select.EPOLLIN)

        def unwatch(self, connection: Connection) -> None:
            if self._watched.pop(connection.socket.fileno(), None) and not self._epoll.closed:
                self._epoll.unregister(connection.socket)

        async def catch_up(self) -> None:
            await trio.lowlevel.checkpoint()
            self._poll(len(self._watched) + 1)

        def _poll(self, most: int) -> None:
            ready = self._epoll.poll(0, most)
            self._on_readable([self._watched[descriptor] for descriptor, _ in ready])

        async def _wait_for_all(self) -> None:
            with self._epoll:
                while True:
                    await trio.lowlevel.wait_readable(self._epoll)
                    self._poll(_MOST_AT_ONCE)


def open_poller(nursery: trio.Nursery, on_readable: Callable[[list[Connection]], None]) -> Poller:
    if sys.platform == "linux" and HAS_EPOLL:
        return _EpollPoller(nursery, on_readable)
    return Poller(nursery, on_readable)
