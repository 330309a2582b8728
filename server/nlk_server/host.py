"""The host: a lobby, its connections, its store and its alarm, as trio tasks."""

import logging
import socket
import ssl
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import trio

from nlk_net.game import Move
from nlk_net.io.listeners import accept
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import frame
from nlk_net.protocol.replies import Error
from nlk_net.sharing import LOOPBACK, source_of
from nlk_server.bots.pool import SearchPool
from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import Settings
from nlk_server.table.deal import SearchJob
from nlk_server.transport.connection import Connection, Shared, TracedConnection
from nlk_server.transport.connection_limits import MAX_BEING_REFUSED, ConnectionLimits
from nlk_server.transport.outbox import Outbox
from nlk_server.transport.reader import Reader

log = logging.getLogger(__name__)

HELLO_SECONDS = 10
HEARTBEAT_SECONDS = 20
_SWEEP_SECONDS = 1
_STALL_SECONDS = 1.5  # the sweep reads the clock more often than this, unless the host stands still


class Storage(Protocol):
    """Where the lobby's changes are kept."""

    def load(self, lobby: Lobby, now: float) -> None: ...

    def commit(self, lobby: Lobby, now: float) -> None: ...

    def due_checkpoint(self, now: float) -> Callable[[], None] | None: ...


class HostClock:
    """It leaves out time in which the host stood still, so that this counts against nobody."""

    def __init__(self, real: Callable[[], float] = trio.current_time) -> None:
        self.stalled = 0.0  # how far it is behind the real one
        self._real = real
        self._last = real()

    def now(self) -> float:
        last, self._last = self._last, self._real()
        if self._last - last > _STALL_SECONDS:
            self.stalled += self._last - last
            log.info(
                "The host stood still for %.0f s. No player loses that time.", self._last - last
            )
        return self._last - self.stalled


class Host:
    """Made by `open_host`."""

    def __init__(
        self, lobby: Lobby, store: Storage | None, services: trio.Nursery, clients: trio.Nursery
    ) -> None:
        self.lobby = lobby
        self.failure: Exception | None = None
        self.running = trio.CancelScope()
        self._store = store
        self._clients = clients
        self.clock = HostClock()
        self._outbox = Outbox(self._commit, self._wake)
        self._reader = Reader(lobby, services, self.clock.now, self._flush, self._see_off)
        most_unread = lobby.settings.limits.unread_bytes
        self._limits = ConnectionLimits(lobby.settings.limits)
        self._shared = Shared(
            self._outbox, services, self._reader.closed, self._limits, most_unread
        )
        self._pool = SearchPool(lobby, services, self._searched)
        self._connections: set[Connection] = set()
        self._alarm = trio.CancelScope()
        self._changed = trio.Event()
        self._stopping = False
        lobby.tables.wake = self._wake
        for task in (self._deliver, self._keep_time, self._sweep, self._checkpoint):
            services.start_soon(task)

    def connect(self, address: str = LOOPBACK) -> socket.socket:
        """A connection from inside this process, which needs no open port."""
        ours, theirs = socket.socketpair()
        self.attach(ours, address, None)
        return theirs

    def stop(self, reason: str) -> None:
        """The tables stay as they are, so that the store has them for the next start."""
        self._stopping = True
        for connection in list(self._connections):
            connection.refuse(Refusal(Code.HOST_STOPPING, reason))
            self._see_off(connection)

    def abandon(self) -> None:
        """Close the connections that are left, when an exception gives no time to tell them."""
        while self._connections:
            self._connections.pop().close_socket()

    def attach(self, sock: socket.socket, address: str, tls: ssl.SSLContext | None) -> None:
        if self._stopping:
            sock.close()
            return
        refusal = self._limits.enter(source_of(address))
        if refusal and len(self._reader.turned_away) >= MAX_BEING_REFUSED:
            with sock, suppress(OSError):
                sock.setblocking(False)
                if not tls:
                    sock.send(frame(Error(refusal.code, refusal.message)))
            return
        kind = TracedConnection if self.lobby.settings.trace else Connection
        connection = kind(sock, address, tls, self._shared)
        connection.heard_at = self.clock.now()
        self._connections.add(connection)
        self._reader.poller.watch(connection)
        if refusal:
            self._reader.turned_away[connection] = refusal
            if not tls:
                connection.refuse(refusal)

    def _see_off(self, connection: Connection) -> None:
        if connection in self._connections:
            self._connections.remove(connection)
            self._clients.start_soon(self._hang_up, connection)
            if not self._stopping:
                with self._own_work():
                    self.lobby.disconnect(connection, self.clock.now())

    async def _hang_up(self, connection: Connection) -> None:
        await connection.hang_up()
        if not self._reader.turned_away.pop(connection, None):
            self._limits.leave(connection.source)

    def _wake(self) -> None:
        """Something has changed. A batch of requests ends in a flush anyway."""
        if not self._reader.in_batch:
            self._changed.set()

    def _flush(self) -> None:
        """Commit and send, and start what the changes call for."""
        try:
            self._outbox.flush()
        except Exception as error:
            self._fail(error)
        if self.lobby.tables.searches:
            self._pool.wake()
        if (deadline := self.lobby.deadline + self.clock.stalled) < self._alarm.deadline:
            self._alarm.deadline = deadline

    def _commit(self) -> None:
        if self._store and not self.failure:
            self._store.commit(self.lobby, self.clock.now())
        self.lobby.journal.clear()

    def _fail(self, error: Exception) -> None:
        self.failure = error
        self.stop("The host cannot save the games (its disk may be full), so it stopped.")
        self.running.cancel()

    async def _deliver(self) -> None:
        while True:
            self._changed = trio.Event()
            self._flush()
            await self._changed.wait()

    async def _checkpoint(self) -> None:
        while self._store and not self._stopping:
            await trio.sleep(_SWEEP_SECONDS)
            if not self.failure and (work := self._store.due_checkpoint(self.clock.now())):
                try:
                    await trio.to_thread.run_sync(work)
                except Exception as error:
                    self._flush()
                    self._fail(error)

    def _searched(self, job: SearchJob, move: Move | None) -> None:
        if not self._stopping:
            with self._own_work():
                self.lobby.searched(job, move, self.clock.now())

    async def _keep_time(self) -> None:
        while True:
            with trio.CancelScope(deadline=self.lobby.deadline + self.clock.stalled) as self._alarm:
                await trio.sleep_forever()
            # Rounding must not put this just before the deadline.
            now = self.clock.now() + 1e-6
            await self._reader.poller.catch_up()
            if self._stopping:
                return
            with self._own_work():
                self.lobby.tick(now)

    async def _sweep(self) -> None:
        """One look at everybody each second is cheaper than a timer that each message resets."""
        while True:
            await trio.sleep(_SWEEP_SECONDS)
            now = self.clock.now()
            await self._reader.poller.catch_up()
            if self._stopping:
                return
            for connection in [c for c in self._connections if now - c.heard_at >= HELLO_SECONDS]:
                self._judge_silence(connection, now)
            with self._own_work():
                self.lobby.expire(now)

    def _judge_silence(self, connection: Connection, now: float) -> None:
        if connection in self._reader.backlog:  # it is waiting for us
            return
        if not connection.player:
            connection.refuse(
                Refusal(Code.SILENT, f"No `hello` came within {HELLO_SECONDS} seconds.")
            )
        elif not connection.heartbeat:
            connection.heard_at = now  # so that the next look is a while off
            if connection.is_dead():
                connection.abort()
        elif now - connection.heard_at >= HEARTBEAT_SECONDS:
            connection.refuse(
                Refusal(Code.SILENT, f"No heartbeat came for {HEARTBEAT_SECONDS} seconds.")
            )

    @contextmanager
    def _own_work(self) -> Iterator[None]:
        """Around a change to the lobby that no request asked for."""
        try:
            yield
        except Exception:
            log.exception("A table failed.")
        self._wake()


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
    lobby = Lobby(settings)
    if store:
        store.load(lobby, trio.current_time())
    lobby.open(trio.current_time())
    async with trio.open_nursery() as services:
        with ExitStack() as at_end:
            async with trio.open_nursery() as clients:
                host = Host(lobby, store, services, clients)
                at_end.callback(host.abandon)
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
    address: str = LOOPBACK

    def __str__(self) -> str:
        return "the built-in host"

    async def open(self) -> trio.abc.Stream:
        return trio.SocketStream(trio.socket.from_stdlib_socket(self.host.connect(self.address)))
