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
from nlk_net.sharing import LOOPBACK, FairQueue
from nlk_server.lobby.lobby import Lobby
from nlk_server.transport.connection import Connection
from nlk_server.transport.poller import open_poller

log = logging.getLogger(__name__)

_SLICE_SECONDS = 0.001


class Reader:
    """It calls `flush` after each batch, and `see_off` when a closed connection's turn comes."""

    def __init__(
        self,
        lobby: Lobby,
        nursery: trio.Nursery,
        now: Callable[[], float],
        flush: Callable[[], None],
        see_off: Callable[[Connection], None],
    ) -> None:
        self._lobby = lobby
        self._now = now
        self._flush = flush
        self._see_off = see_off
        self.poller = open_poller(nursery, self._read)
        self.backlog: dict[
            Connection, tuple[str, Iterator[bytes]]
        ] = {}  # group in the queue, frames
        self.turned_away: dict[Connection, Refusal] = {}  # to be told after their TLS handshake
        self.in_batch = False
        self._queue: FairQueue[Connection] = FairQueue()
        self._idle = trio.lowlevel.ParkingLot()
        nursery.start_soon(self._serve_queue)

    def closed(self, connection: Connection) -> None:
        self._enqueue(connection, iter(()))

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
        group = connection.source
        if connection in self.backlog:
            group, _ = self.backlog[connection]
        elif group == LOOPBACK and connection.player and connection.player.table:
            group = f"{LOOPBACK} {connection.player.table}"  # it may be many people, so go by table
        self.backlog[connection] = group, frames
        self._queue.add(group, connection)
        self._idle.unpark()

    async def _serve_queue(self) -> None:
        while True:
            await (self.poller.catch_up() if self._queue else self._idle.park())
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
        group, frames = self.backlog[connection]
        if not connection.closed and (body := next(frames, None)) is not None:
            if connection in self.turned_away:
                raise self.turned_away[connection]
            self._lobby.receive(connection, body, now)
            if connection.player:
                connection.heard_at = now
        if connection.closed:
            del self.backlog[connection]
            self._queue.discard(group, connection)
            self._see_off(connection)
        elif connection.frames.has_more():
            self._queue.add(group, connection)
        else:
            del self.backlog[connection]
            self.poller.watch(connection)


def _refuse(connection: Connection, error: Exception) -> None:
    if not isinstance(error, Refusal):
        # Our bug. It costs this client its connection, and nobody else anything.
        log.error("A request failed.", exc_info=error)
        error = Refusal(Code.HOST_ERROR, "The host failed on your request.")
    connection.refuse(error)
