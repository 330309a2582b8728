"""From the sockets to the lobby, fairly.

Moves must be quick, and nearly all requests are moves. So a player's move or ping is served as soon
as it is read. Everything else can be slow or can come in floods: handshakes, joins, lists, and even
closing a connection. That work waits in a queue in which addresses take turns, one request each.

The queue is served for a millisecond at a time, and the sockets are read in between. So however
much one client asks for, another's move waits only for that millisecond. A connection is not read
while it is in the queue. That keeps its requests in order, and leaves a flood in the kernel's
buffer instead of the host's memory.
"""

import logging
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import NamedTuple

import trio

from nlk_net.protocol.errors import Code, Refusal
from nlk_net.sharing import LOOPBACK, FairQueue
from nlk_server.lobby.lobby import Lobby
from nlk_server.transport.connection import Connection
from nlk_server.transport.poller import open_poller

log = logging.getLogger(__name__)

_SLICE_SECONDS = 0.001


class _Backlog(NamedTuple):
    group: str  # Those in one group share their turns in the queue.
    frames: Iterator[bytes]


class Reader:
    """A reader takes requests from the sockets to the lobby.

    It calls `flush` after each batch, and `disconnect` when a closed connection's turn comes.
    """

    def __init__(
        self,
        lobby: Lobby,
        nursery: trio.Nursery,
        now: Callable[[], float],
        flush: Callable[[], None],
        disconnect: Callable[[Connection], None],
    ) -> None:
        self._lobby = lobby
        self._now = now
        self._flush = flush
        self._disconnect = disconnect
        self.poller = open_poller(nursery, self._read)
        self.backlog: dict[Connection, _Backlog] = {}  # Each connection in the queue has one.
        # The host has no room for these, and tells them so after their TLS handshake.
        self.turned_away: dict[Connection, Refusal] = {}
        self.in_batch = False  # Requests are being served, and a flush will follow.
        self._queue: FairQueue[Connection] = FairQueue()
        self._idle = trio.lowlevel.ParkingLot()
        nursery.start_soon(self._serve_queue)

    def closed(self, connection: Connection) -> None:
        """Queue a connection that has closed, in place of its unserved requests."""
        self._enqueue(connection, iter(()))

    def _read(self, connections: list[Connection]) -> None:
        now = self._now()
        self.in_batch = True
        for connection in connections:
            if connection.closed:
                continue
            try:
                if not connection.player:
                    # A TLS handshake is slow, so even the reading has to wait for its turn.
                    self._enqueue(connection, connection.receive_frames())
                elif data := connection.receive():
                    connection.heard_at = now
                    body = connection.frames.lone(data)
                    if body and self._lobby.receive_if_quick(connection, body, now):
                        continue
                    self._enqueue(connection, connection.frames.feed(data))
            except Exception as error:
                _refuse(connection, error)
        self.in_batch = False
        self._flush()

    def _enqueue(self, connection: Connection, frames: Iterator[bytes]) -> None:
        self.poller.unwatch(connection)
        if connection in self.backlog:
            group = self.backlog[connection].group
        elif connection.source == LOOPBACK and connection.player and connection.player.table:
            # A tunnel brings many people from this machine's address, so their tables take turns.
            group = f"{LOOPBACK} {connection.player.table}"
        else:
            group = connection.source
        self.backlog[connection] = _Backlog(group, frames)
        self._queue.add(group, connection)
        self._idle.unpark()

    async def _serve_queue(self) -> None:
        while True:
            if self._queue:
                await self.poller.catch_up()
            else:
                await self._idle.park()
            now = self._now()
            end = perf_counter() + _SLICE_SECONDS
            self.in_batch = True
            while self._queue and perf_counter() < end:
                connection = self._queue.pop()
                try:
                    self._serve_one(connection, now)
                except Exception as error:
                    _refuse(connection, error)
            self.in_batch = False
            self._flush()

    def _serve_one(self, connection: Connection, now: float) -> None:
        group, frames = self.backlog[connection]
        body = None if connection.closed else next(frames, None)
        if body is not None:
            if connection in self.turned_away:
                raise self.turned_away[connection]
            self._lobby.receive(connection, body, now)
            if connection.player:
                connection.heard_at = now
        if connection.closed:
            del self.backlog[connection]
            self._queue.discard(group, connection)
            self._disconnect(connection)
        elif connection.frames.has_more():
            self._queue.add(group, connection)
        else:
            del self.backlog[connection]
            self.poller.watch(connection)


def _refuse(connection: Connection, error: Exception) -> None:
    if not isinstance(error, Refusal):
        # The bug is ours. It costs this client its connection, and nobody else anything.
        log.error("A request failed.", exc_info=error)
        error = Refusal(Code.HOST_ERROR, "The host failed on your request.")
    connection.refuse(error)
