"""The host: a lobby, its connections, its store and its alarm, as trio tasks.

The lobby never waits, so no task is ever interrupted in the middle of a change, and none needs a
lock. A task calls into the lobby, and then `_flush` commits what has changed and sends what was
queued. The reader flushes after each batch of requests. All other changes wake `_deliver` for that.

Only two tasks judge anybody: the alarm ends turns whose time has run out, and the sweep drops links
that have fallen silent. Both first read the input that is waiting, so that nobody is blamed for the
host's own slowness.
"""

import logging
import socket
import ssl
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Protocol, TypeAlias

import trio

from nlk_net.game import Move
from nlk_net.io.listeners import accept
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import frame
from nlk_net.protocol.replies import Error
from nlk_net.sharing import LOOPBACK, source_of
from nlk_server.bots.pool import SearchPool
from nlk_server.lobby.lobby import Lobby
from nlk_server.lobby.practice import Found, Lookup
from nlk_server.settings import Settings
from nlk_server.table.broadcast import QUICK_SECONDS
from nlk_server.table.deal import SearchJob
from nlk_server.transport.connection import Connection, Shared, TracedConnection
from nlk_server.transport.connection_limits import (
    MAX_BEING_REFUSED,
    RESERVE_SECONDS,
    ConnectionLimits,
)
from nlk_server.transport.outbox import Outbox
from nlk_server.transport.reader import Reader

log = logging.getLogger(__name__)

SHUT_DOWN = "The host was shut down."
HELLO_SECONDS = 10
HEARTBEAT_SECONDS = 20
_SWEEP_SECONDS = 1
# A commit may just miss one sync, so it waits for this pause and two syncs. That is under a second
# on any disk that syncs in a quarter of one.
_SYNC_SECONDS = 0.5
_STALL_SECONDS = 1.5  # The sweep reads the clock more often, unless the host stands still.

DiskWork: TypeAlias = Callable[[], None]  # It waits for the disk, so a thread must call it.


class Storage(Protocol):
    """Where the lobby's changes are kept."""

    def load(self, lobby: Lobby, now: float) -> None: ...

    def commit(self, lobby: Lobby, now: float) -> None: ...

    def due_sync(self, now: float) -> DiskWork | None: ...

    def due_upkeep(self, now: float) -> DiskWork | None: ...

    def look_up(self, lobby: Lobby, lookup: Lookup) -> Callable[[], Found]: ...


class HostClock:
    """The time that the lobby is given, which stops while the host stands still.

    A host stands still when its laptop sleeps or its process is suspended. No player can move
    then, so that time must not run down their clocks and grace periods. A running host reads this
    clock at least once a second. So a longer gap between two readings is a stall, and the clock
    leaves all of it out.
    """

    def __init__(self, real: Callable[[], float] = trio.current_time) -> None:
        self.stalled = 0.0  # This clock is so many seconds behind the real one.
        self._real = real
        self._last_reading = real()

    def now(self) -> float:
        reading = self._real()
        gap = reading - self._last_reading
        self._last_reading = reading
        if gap > _STALL_SECONDS:
            self.stalled += gap
            log.info("The host stood still for %.0f s. No player loses that time.", gap)
        return reading - self.stalled


class Host:
    """A running host, which `open_host` makes.

    When it stops, the tasks in `clients` may finish hanging up. Those in `services` are cancelled.
    """

    def __init__(
        self, lobby: Lobby, store: Storage | None, services: trio.Nursery, clients: trio.Nursery
    ) -> None:
        self.lobby = lobby
        self.failure: Exception | None = None
        self.running = trio.CancelScope()
        self._store = store
        self._clients = clients
        self.clock = HostClock()
        self._holding = trio.Event()
        self._outbox = Outbox(self._commit, self._wake, lambda: self._holding.set())
        self._reader = Reader(lobby, services, self.clock.now, self._flush, self._disconnect)
        most_unread = lobby.settings.limits.unread_bytes
        self._limits = ConnectionLimits(lobby.settings.limits)
        self._shared = Shared(
            self._outbox, services, self._reader.closed, self._limits, most_unread
        )
        self._pool = SearchPool(lobby, services, self._searched)
        self._connections: set[Connection] = set()
        self._alarm = trio.CancelScope()
        self._changed = trio.Event()
        self._games_wanted = trio.Event()
        self._stopping = False
        lobby.tables.wake = self._wake
        for task in (self._deliver, self._release, self._keep_time, self._sweep, self._look_up):
            services.start_soon(task)
        if store:
            # These are two tasks, since a sync must not wait for a slow checkpoint.
            services.start_soon(self._work_on_disk, store.due_sync, _SYNC_SECONDS)
            services.start_soon(self._work_on_disk, store.due_upkeep, _SWEEP_SECONDS)

    def connect(self, address: str = LOOPBACK) -> socket.socket:
        """Return a connection from inside this process, which needs no open port."""
        ours, theirs = socket.socketpair()
        self.attach(ours, address, None)
        return theirs

    def stop(self, reason: str) -> None:
        """Send everybody away. The tables stay as they are, for the next start."""
        self._stopping = True
        for connection in list(self._connections):
            connection.refuse(Refusal(Code.HOST_STOPPING, reason))
            self._disconnect(connection)

    def abandon(self) -> None:
        """Close the connections that are left, when an exception gives no time to tell them."""
        while self._connections:
            self._connections.pop().close_socket()

    def attach(self, sock: socket.socket, address: str, tls: ssl.SSLContext | None) -> None:
        """Serve a socket that has just been accepted, or tell it that there is no room."""
        if self._stopping:
            sock.close()
            return
        source = source_of(address)
        no_room = self._limits.refusal_of_newcomer(source)
        refusal = self._limits.enter(source)
        if refusal and len(self._reader.turned_away) >= MAX_BEING_REFUSED:
            _refuse_at_once(sock, refusal, uses_tls=tls is not None)
            return
        kind = TracedConnection if self.lobby.settings.trace else Connection
        connection = kind(sock, address, tls, self._shared)
        connection.heard_at = self.clock.now()
        connection.no_room = no_room
        self._connections.add(connection)
        self._reader.poller.watch(connection)
        if refusal:
            self._reader.turned_away[connection] = refusal
            # Over TLS, the reader tells them once the handshake is done.
            if not tls:
                connection.refuse(refusal)

    def _disconnect(self, connection: Connection) -> None:
        if connection not in self._connections:
            return
        self._connections.remove(connection)
        self._clients.start_soon(self._hang_up, connection)
        if not self._stopping:
            with self._changing_lobby():
                self.lobby.disconnect(connection, self.clock.now())

    async def _hang_up(self, connection: Connection) -> None:
        await connection.hang_up()
        if connection in self._reader.turned_away:
            del self._reader.turned_away[connection]  # The limits never counted it.
        else:
            self._limits.leave(connection.source)

    def _wake(self) -> None:
        """Have `_deliver` flush, unless a batch of requests is about to end in a flush anyway."""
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
        if self.lobby.practice.lookups:
            self._games_wanted.set()
        deadline = self.lobby.deadline + self.clock.stalled
        if deadline < self._alarm.deadline:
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

    async def _release(self) -> None:
        """See that the outbox holds nothing for long."""
        while True:
            await self._holding.wait()
            await trio.sleep(QUICK_SECONDS)
            self._holding = trio.Event()
            self._outbox.release()
            self._flush()

    async def _work_on_disk(self, due: Callable[[float], DiskWork | None], seconds: float) -> None:
        """Ask the store every so many seconds what is due, and have a thread do that."""
        while not self._stopping:
            await trio.sleep(seconds)
            if self.failure:
                return
            if work := due(self.clock.now()):
                try:
                    await trio.to_thread.run_sync(work)
                except Exception as error:
                    self._flush()  # The change log may still take what is queued.
                    self._fail(error)

    async def _look_up(self) -> None:
        """Answer the requests for stored games, one at a time."""
        while True:
            await self._games_wanted.wait()
            self._games_wanted = trio.Event()
            while lookup := self.lobby.practice.next_lookup():
                found = lookup.found_in_no_store()
                if self._store:
                    found = await trio.to_thread.run_sync(self._store.look_up(self.lobby, lookup))
                with self._changing_lobby():
                    self.lobby.practice.answer(lookup, found)

    def _searched(self, job: SearchJob, move: Move | None) -> None:
        if not self._stopping:
            with self._changing_lobby():
                self.lobby.searched(job, move, self.clock.now())

    async def _keep_time(self) -> None:
        """Tick the lobby at its deadline. `_flush` brings the alarm forward when that moves."""
        while True:
            with trio.CancelScope(deadline=self.lobby.deadline + self.clock.stalled) as self._alarm:
                await trio.sleep_forever()
            # Rounding must not put this just before the deadline.
            now = self.clock.now() + 1e-6
            await self._reader.poller.catch_up()
            if self._stopping:
                return
            with self._changing_lobby():
                self.lobby.tick(now)

    async def _sweep(self) -> None:
        """Look for silent links and expire what is overdue, once a second.

        One look at everybody each second is cheaper than a timer that each message resets.
        """
        while True:
            await trio.sleep(_SWEEP_SECONDS)
            now = self.clock.now()
            await self._reader.poller.catch_up()
            if self._stopping:
                return
            quiet = [
                each
                for each in self._connections
                if now - each.heard_at >= (RESERVE_SECONDS if each.no_room else HELLO_SECONDS)
            ]
            for connection in quiet:
                self._judge_silence(connection, now)
            with self._changing_lobby():
                self.lobby.expire(now)

    def _judge_silence(self, connection: Connection, now: float) -> None:
        if connection in self._reader.backlog:
            return  # It is waiting for the host, and so is not silent.
        if connection.no_room:
            connection.refuse(connection.no_room)
        elif not connection.player:
            connection.refuse(
                Refusal(Code.SILENT, f"No `hello` came within {HELLO_SECONDS} seconds.")
            )
        elif not connection.heartbeat:
            connection.heard_at = now  # This puts the next look off for a while.
            if connection.is_dead():
                connection.abort()
        elif now - connection.heard_at >= HEARTBEAT_SECONDS:
            connection.refuse(
                Refusal(Code.SILENT, f"No heartbeat came for {HEARTBEAT_SECONDS} seconds.")
            )

    @contextmanager
    def _changing_lobby(self) -> Iterator[None]:
        """Wrap a change that no request asked for. A bug in it is logged, and the host goes on."""
        try:
            yield
        except Exception:
            log.exception("A table failed.")
        self._wake()


def _refuse_at_once(sock: socket.socket, refusal: Refusal, *, uses_tls: bool) -> None:
    """Close a socket without waiting, and give the reason if that needs no handshake."""
    with sock, suppress(OSError):
        sock.setblocking(False)
        if not uses_tls:
            sock.send(frame(Error(refusal.code, refusal.message)))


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
                host.stop(SHUT_DOWN)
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
