"""The host: a lobby, its connections, its store and its alarm, as trio tasks."""

import logging
import math
import socket
import ssl
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import trio

from nlk_net.game import Move
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import FrameReader, frame
from nlk_net.protocol.limits import MAX_REQUEST_BYTES
from nlk_net.protocol.replies import Error
from nlk_server.bots.pool import SearchPool
from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import Settings
from nlk_server.table.deal import SearchJob
from nlk_server.transport.connection import Connection, TracedConnection
from nlk_server.transport.connection_limits import LOOPBACK, MAX_BEING_REFUSED, ConnectionLimits
from nlk_server.transport.epoll_reader import EpollReader
from nlk_server.transport.listeners import accept
from nlk_server.transport.outbox import Outbox

log = logging.getLogger(__name__)

HELLO_SECONDS = 10
HEARTBEAT_SECONDS = 20
_SWEEP_SECONDS = 1


class Storage(Protocol):
    """Where the lobby's changes are kept."""

    def load(self, lobby: Lobby, now: float) -> None: ...

    def commit(self, lobby: Lobby) -> None: ...


class Host:
    """Made by `open_host`."""

    def __init__(
        self, lobby: Lobby, store: Storage | None, services: trio.Nursery, clients: trio.Nursery
    ) -> None:
        self.lobby = lobby
        self.failure: Exception | None = None
        self.running = trio.CancelScope()
        self._store = store
        self._services = services
        self._clients = clients
        self._outbox = Outbox(self._commit)
        self._reader = EpollReader(services)
        self._pool = SearchPool(lobby, services, self._searched)
        self._limits = ConnectionLimits(lobby.settings.limits)
        self._connections: set[Connection] = set()
        self._being_refused = 0
        self._alarm = trio.CancelScope()
        self._stopping = False
        lobby.tables.wake = self._wake
        for task in (self._deliver, self._keep_time, self._each_second):
            services.start_soon(task)

    def connect(self, source: str = LOOPBACK) -> socket.socket:
        """A connection from inside this process, which needs no open port."""
        ours, theirs = socket.socketpair()
        self.attach(ours, source, None)
        return theirs

    def stop(self, reason: str) -> None:
        """The tables stay as they are, so that the store has them for the next start."""
        self._stopping = True
        for connection in self._connections:
            connection.refuse(Refusal(Code.HOST_STOPPING, reason))

    def attach(self, sock: socket.socket, source: str, tls: ssl.SSLContext | None) -> None:
        if self._stopping:
            sock.close()
            return
        refusal = self._limits.enter(source)
        if refusal and self._being_refused >= MAX_BEING_REFUSED:
            with sock, suppress(OSError):
                sock.setblocking(False)
                if not tls:
                    sock.send(frame(Error(refusal.code, refusal.message)))
            return
        self._being_refused += bool(refusal)
        kind = TracedConnection if self.lobby.settings.trace else Connection
        connection = kind(sock, source, self._outbox, self._services)
        connection.silent_at = trio.current_time() + HELLO_SECONDS
        self._connections.add(connection)
        self._clients.start_soon(self._serve, connection, tls, refusal)

    async def _serve(
        self, connection: Connection, tls: ssl.SSLContext | None, turned_away: Refusal | None
    ) -> None:
        try:
            with connection.reading:
                if tls:
                    await connection.start_tls(tls)
                if turned_away:
                    if tls:
                        await connection.receive()  # the refusal needs a finished handshake
                    raise turned_away
                await self._read(connection)
        except Refusal as refusal:
            connection.refuse(refusal)
        except Exception:
            # Our bug. It costs this client its connection, and nobody else anything.
            log.exception("A request failed.")
            connection.refuse(Refusal(Code.HOST_ERROR, "The host failed on your request."))
        finally:
            self._connections.remove(connection)
            if not self._stopping:
                with self._own_work():
                    self.lobby.disconnect(connection, trio.current_time())
            await connection.hang_up()
            if turned_away:
                self._being_refused -= 1
            else:
                self._limits.leave(connection.source)

    async def _read(self, connection: Connection) -> None:
        frames = FrameReader(MAX_REQUEST_BYTES)

        def fast_path(data: bytes) -> bool:
            if body := frames.lone(data):
                self._take(connection, body)
            return bool(body)

        while data := await connection.receive_rest(fast_path, self._reader):
            for number, body in enumerate(frames.feed(data)):
                if number:
                    # Many requests in one read must not keep everybody else waiting.
                    await trio.lowlevel.checkpoint()
                self._take(connection, body)

    def _take(self, connection: Connection, body: bytes) -> None:
        now = trio.current_time()
        self.lobby.receive(connection, body, now)
        if connection.player:
            connection.silent_at = now + HEARTBEAT_SECONDS if connection.heartbeat else math.inf

    def _commit(self) -> None:
        if self._store and not self.failure:
            self._store.commit(self.lobby)
        self.lobby.journal.clear()

    async def _deliver(self) -> None:
        while True:
            try:
                self._outbox.flush()
            except Exception as error:
                self.failure = error
                self.stop("The host cannot save the games (its disk may be full), so it stopped.")
                self.running.cancel()
            await self._outbox.wait()

    def _searched(self, job: SearchJob, move: Move | None) -> None:
        if not self._stopping:
            with self._own_work():
                self.lobby.searched(job, move, trio.current_time())

    def _wake(self) -> None:
        """A table has changed."""
        self._outbox.wake()
        if self.lobby.tables.searches:
            self._pool.wake()
        if self.lobby.deadline < self._alarm.deadline:
            self._alarm.deadline = self.lobby.deadline

    async def _keep_time(self) -> None:
        while not self._stopping:
            with self._own_work():
                self.lobby.tick(trio.current_time())
            with trio.CancelScope(deadline=self.lobby.deadline) as self._alarm:
                await trio.sleep_forever()

    async def _each_second(self) -> None:
        """One look at everybody each second is cheaper than a timer that each message resets."""
        while not self._stopping:
            now = trio.current_time()
            for connection in [c for c in self._connections if c.silent_at <= now]:
                reason = f"No `hello` came within {HELLO_SECONDS} seconds."
                if connection.player:
                    reason = f"No heartbeat came for {HEARTBEAT_SECONDS} seconds."
                connection.refuse(Refusal(Code.SILENT, reason))
            with self._own_work():
                self.lobby.expire(now)
            await trio.sleep(_SWEEP_SECONDS)

    @contextmanager
    def _own_work(self) -> Iterator[None]:
        """Around a change to the lobby that no request asked for."""
        try:
            yield
        except Exception:
            log.exception("A table failed.")
        self._outbox.wake()


@asynccontextmanager
async def open_host(
    settings: Settings,
    listeners: Sequence[socket.socket] = (),
    *,
    store: Storage | None = None,
    tls: ssl.SSLContext | None = None,
) -> AsyncIterator[Host]:
    """Serve while the block runs; then tell the clients, and wait briefly for them to hear it.

    If the store fails, the block is cancelled and the store's error raised.
    """
    lobby = Lobby(settings, time.time)
    if store:
        store.load(lobby, trio.current_time())
    lobby.open(trio.current_time())
    async with trio.open_nursery() as services:
        async with trio.open_nursery() as clients:
            host = Host(lobby, store, services, clients)
            with host.running:
                async with trio.open_nursery() as accepting:
                    for listener in listeners:
                        accepting.start_soon(accept, listener, partial(host.attach, tls=tls))
                    yield host
                    host.running.cancel()
            host.stop("The host was shut down.")
        services.cancel_scope.cancel()
    if host.failure:
        raise host.failure


@dataclass
class InProcess:
    """A client's way to a host in the same process."""

    host: Host

    def __str__(self) -> str:
        return "the built-in host"

    async def open(self) -> trio.abc.Stream:
        return trio.SocketStream(trio.socket.from_stdlib_socket(self.host.connect()))
