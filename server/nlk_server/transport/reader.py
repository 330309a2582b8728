"""From sockets to the lobby, fairly.

A player's move or ping is served as it is read. All else waits in a queue in which addresses take
turns, and which is served a moment at a time. A connection is not read while it is in that queue.
So however much one client asks for, a move waits only for that moment.
"""

import logging
from collections.abc import Callable, Iterator
from time import perf_counter

import trio

from nlk_net.protocol.errors import Code, Refusal
from nlk_server.lobby.lobby import Lobby
from nlk_server.sharing import FairQueue
from nlk_server.transport.connection import Connection
from nlk_server.transport.poller import open_poller

log = logging.getLogger(__name__)

_SLICE_SECONDS = 0.001


class Reader:
    """It calls `flush` after each batch of requests."""

    def __init__(
        self,
        lobby: Lobby,
        nursery: trio.Nursery,
        now: Callable[[], float],
        flush: Callable[[], None],
    ) -> None:
        self._lobby = lobby
        self._now = now
        self._flush = flush
        self.poller = open_poller(nursery, self._read)
        self.backlog: dict[Connection, Iterator[bytes]] = {}  # the frames of those in the queue
        self.turned_away: dict[Connection, Refusal] = {}  # to be told after their TLS handshake
        self.in_batch = False
        self._queue: FairQueue[Connection] = FairQueue()
        self._idle = trio.lowlevel.ParkingLot()
        nursery.start_soon(self._serve_queue)

    def remove(self, connection: Connection) -> None:
        self.poller.unwatch(connection)
        self._queue.discard(connection.source, connection)
        self.backlog.pop(connection, None)

    def _read(self, connections: list[Connection]) -> None:
        now, self.in_batch = self._now(), True
        for connection in connections:
            if connection.closed:
                continue
            try:
                if not connection.player:  # a TLS handshake is slow, so even reading must wait
                    self._enqueue(connection, connection.receive_frames())
                elif data := connection.receive():
                    connection.heard_at = now
                    body = connection.frames.lone(data)
                    if not (body and self._lobby.receive_if_quick(connection, body, now)):
                        self._enqueue(connection, connection.frames.feed(data))
            except Exception as error:
                _refuse(connection, error)
        self.in_batch = False
        self._flush()

    def _enqueue(self, connection: Connection, frames: Iterator[bytes]) -> None:
        self.poller.unwatch(connection)
        self.backlog[connection] = frames
        self._queue.add(connection.source, connection)
        self._idle.unpark()

    async def _serve_queue(self) -> None:
        while True:
            await (trio.lowlevel.checkpoint() if self._queue else self._idle.park())
            now, end, self.in_batch = self._now(), perf_counter() + _SLICE_SECONDS, True
            while self._queue and perf_counter() < end:
                connection = self._queue.pop()
                try:
                    self._serve_one(connection, now)
                except Exception as error:
                    _refuse(connection, error)
            self.in_batch = False
            self._flush()

    def _serve_one(self, connection: Connection, now: float) -> None:
        body = next(self.backlog[connection], None)
        if connection.closed:
            return
        if body is None:
            del self.backlog[connection]
            self.poller.watch(connection)
        elif connection in self.turned_away:
            raise self.turned_away[connection]
        else:
            self._queue.add(connection.source, connection)
            self._lobby.receive(connection, body, now)
            if connection.player:
                connection.heard_at = now


def _refuse(connection: Connection, error: Exception) -> None:
    if not isinstance(error, Refusal):
        # Our bug. It costs this client its connection, and nobody else anything.
        log.error("A request failed.", exc_info=error)
        error = Refusal(Code.HOST_ERROR, "The host failed on your request.")
    connection.refuse(error)
