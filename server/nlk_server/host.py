"""The host: a lobby, its connections and its alarm, as trio tasks."""

import logging
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import trio

from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import FrameReader
from nlk_net.protocol.limits import MAX_REQUEST_BYTES
from nlk_server.connection import Connection
from nlk_server.lobby import Lobby, refuse
from nlk_server.outbox import Outbox
from nlk_server.settings import Settings

log = logging.getLogger(__name__)

_ACCEPT_RETRY_SECONDS = 0.1


class Host:
    def __init__(self, lobby: Lobby, services: trio.Nursery, clients: trio.Nursery) -> None:
        self.lobby = lobby
        self._services = services
        self._clients = clients
        self._outbox = Outbox()
        self._connections: set[Connection] = set()
        self._alarm = trio.CancelScope()
        self._stopping = False
        services.start_soon(self._outbox.run)
        services.start_soon(self._keep_time)

    def attach(self, sock: socket.socket) -> None:
        """Serve a connected socket, and close it afterwards."""
        connection = Connection(sock, self._outbox, self._services)
        self._connections.add(connection)
        self._clients.start_soon(self._serve, connection)

    def connect(self) -> socket.socket:
        """A connection from inside this process, which needs no open port."""
        ours, theirs = socket.socketpair()
        self.attach(ours)
        return theirs

    async def accept(self, listener: socket.socket) -> None:
        listener.setblocking(False)
        while True:
            await trio.lowlevel.wait_readable(listener)
            try:
                self.attach(listener.accept()[0])
            except (BlockingIOError, ConnectionError):
                continue
            except OSError:
                # Out of file descriptors or memory: those already here play on meanwhile.
                await trio.sleep(_ACCEPT_RETRY_SECONDS)

    def stop(self) -> None:
        self._stopping = True
        for connection in self._connections:
            refuse(connection, Refusal(Code.HOST_STOPPING, "The host was shut down."))

    async def _serve(self, connection: Connection) -> None:
        try:
            with connection.reading:
                await self._read(connection)
        except Refusal as refusal:
            refuse(connection, refusal)
        except Exception:
            # Our bug. It costs this client its connection, and nobody else anything.
            log.exception("A request failed.")
            refuse(connection, Refusal(Code.HOST_ERROR, "The host failed on your request."))
        finally:
            self._connections.remove(connection)
            self._disconnect(connection)
            await connection.hang_up()

    async def _read(self, connection: Connection) -> None:
        frames = FrameReader(MAX_REQUEST_BYTES)
        while data := await connection.receive():
            for number, body in enumerate(frames.feed(data)):
                if number:
                    # Many requests in one read must not keep everybody else waiting.
                    await trio.lowlevel.checkpoint()
                if connection.closed:
                    return
                self.lobby.receive(connection, body, trio.current_time())
                self._reset_alarm()

    def _disconnect(self, connection: Connection) -> None:
        if self._stopping:
            return
        try:
            self.lobby.disconnect(connection, trio.current_time())
        except Exception:
            log.exception("A table failed when a player left.")
        self._reset_alarm()

    def _reset_alarm(self) -> None:
        if self.lobby.deadline < self._alarm.deadline:
            self._alarm.deadline = self.lobby.deadline

    async def _keep_time(self) -> None:
        while not self._stopping:
            try:
                self.lobby.tick(trio.current_time())
            except Exception:
                log.exception("A table failed at its deadline.")
            with trio.CancelScope(deadline=self.lobby.deadline) as self._alarm:
                await trio.sleep_forever()


@asynccontextmanager
async def open_host(
    settings: Settings, listeners: Sequence[socket.socket] = ()
) -> AsyncIterator[Host]:
    """Serve while the block runs; then tell the clients, and wait briefly for them to hear it."""
    async with trio.open_nursery() as services:
        async with trio.open_nursery() as clients:
            host = Host(Lobby(settings), services, clients)
            async with trio.open_nursery() as doors:
                for listener in listeners:
                    doors.start_soon(host.accept, listener)
                yield host
                doors.cancel_scope.cancel()
            host.stop()
        services.cancel_scope.cancel()
