"""One client's socket. Sending never waits, so a slow reader holds up nobody else.

Bytes for the client pass through two stages. They are *queued* until the outbox has committed the
change that they tell of. Then they go to the kernel, and what it does not take is *unsent*, and is
left to a task that waits for room. There is a limit on unsent bytes for each connection and one for
the whole host, and a client who goes past either is dropped.
"""

import logging
import math
import socket
import ssl
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import trio

from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import TLS_OPENING, FrameReader, frame
from nlk_net.protocol.limits import MAX_REQUEST_BYTES
from nlk_net.protocol.replies import Error
from nlk_net.protocol.tracing import Tracer
from nlk_net.sharing import visitor_source
from nlk_server.lobby.link import Link
from nlk_server.transport.connection_limits import ConnectionLimits
from nlk_server.transport.outbox import Outbox
from nlk_server.transport.tls import TlsLayer

log = logging.getLogger(__name__)
_numbers = count(1)

MAX_UNSENT_BYTES = 2 * 1024 * 1024
LINGER_SECONDS = 2
DEAD_LINK_SECONDS = 25
_READ_BYTES = 4096
# Without this limit, the system would keep megabytes for each client that does not read.
_KERNEL_BUFFER_BYTES = 128 * 1024
_NOT_READING = frame(Error(Code.SILENT, "You left too much unread, so you were dropped."))

# The system probes a quiet link and gives a dead one up in about 25 seconds, which covers clients
# that send no heartbeat. Each system has only some of these options.
_WANTED_TCP_OPTIONS = {
    "TCP_NODELAY": 1,
    "TCP_KEEPIDLE": 10,
    "TCP_KEEPALIVE": 10,
    "TCP_KEEPINTVL": 5,
    "TCP_KEEPCNT": 3,
}
_TCP_OPTIONS = [
    (getattr(socket, name), value)
    for name, value in _WANTED_TCP_OPTIONS.items()
    if hasattr(socket, name)
]


@dataclass
class Shared:
    """What all of a host's connections use."""

    outbox: Outbox
    nursery: trio.Nursery
    on_close: Callable[["Connection"], None]  # It must not call into the lobby at once.
    limits: ConnectionLimits
    max_unsent: int
    unsent: int = 0  # It counts the unsent bytes of all connections together.
    # These connections have unsent bytes.
    backed_up: set["Connection"] = field(default_factory=set)

    def drop_worst(self) -> None:
        """Drop the connection with the most unsent bytes, of the address that has the most."""
        by_source: Counter[str] = Counter()
        for connection in self.backed_up:
            by_source[connection.source] += len(connection.unsent)
        worst = max(self.backed_up, key=lambda each: (by_source[each.source], len(each.unsent)))
        worst.abort()


class Connection(Link):
    __slots__ = ("_queued", "_sent", "_shared", "frames", "heard_at", "socket", "tls", "unsent")

    def __init__(
        self, sock: socket.socket, address: str, tls: ssl.SSLContext | None, shared: Shared
    ) -> None:
        super().__init__(address)
        sock.setblocking(False)
        with suppress(OSError):  # A socket pair has no such options.
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _KERNEL_BUFFER_BYTES)
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for option, value in _TCP_OPTIONS:
                sock.setsockopt(socket.IPPROTO_TCP, option, value)
        self.socket = sock
        self.tls = TlsLayer(tls) if tls else None
        self.frames = FrameReader(MAX_REQUEST_BYTES)
        self.heard_at = math.inf  # The time is on the host's clock.
        self.unsent = bytearray()  # These bytes wait for room in the kernel's buffer.
        self._shared = shared
        self._queued: list[bytes] = []  # These wait for the outbox.
        self._sent: trio.Event | None = None  # `hang_up` waits on it for bytes to go out.

    def send(self, data: bytes) -> None:
        if not self.closed:
            self._shared.outbox.add(self)
            self._queued.append(data)

    def send_soon(self, data: bytes) -> None:
        if not self.closed:
            if not self._queued:
                self._shared.outbox.hold(self)
            self._queued.append(data)

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._shared.on_close(self)

    def forward(self, address: str) -> None:
        self.no_room = self._shared.limits.move(self.source, visitor_source(address))
        super().forward(address)

    def abort(self) -> None:
        """Close, and give up what has not been sent."""
        self.close()
        self._queued.clear()
        self._forget_unsent(len(self.unsent))

    def flush(self) -> None:
        data = b"".join(self._queued)
        self._queued.clear()
        if len(self.unsent) + len(data) > MAX_UNSENT_BYTES:
            data = _NOT_READING
            self.close()
        self._write(self.tls.encrypt(data) if self.tls else data)

    def discard(self) -> None:
        self._queued.clear()

    def receive(self) -> bytes:
        """Return the bytes that have come, and close if the peer has gone. Raises `Refusal`."""
        try:
            data = self.socket.recv(_READ_BYTES)
        except BlockingIOError:
            return b""
        except OSError:
            data = b""
        if not data:
            self.close()
        elif self.tls:
            data = self._decrypt(self.tls, data)
        return data

    def receive_frames(self) -> Iterator[bytes]:
        """Yield the frames that have come. Nothing is read until the first is asked for."""
        yield from self.frames.feed(self.receive())

    def is_dead(self) -> bool:
        """Return whether what we sent has long gone unacknowledged.

        Keep-alive does not cover that. `TCP_USER_TIMEOUT` would, but it also cuts off a live
        client that does not read.
        """
        if sys.platform == "linux":
            with suppress(OSError):
                info = self.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 60)
                # The two fields are `tcpi_retransmits` and `tcpi_last_ack_recv` of `struct
                # tcp_info`.
                retransmits = info[2]
                ms_since_ack = int.from_bytes(info[56:60], sys.byteorder)
                return retransmits > 1 and ms_since_ack > 1000 * DEAD_LINK_SECONDS
        return False

    async def hang_up(self) -> None:
        """Deliver what is queued, if the peer takes it soon, and close the socket."""
        try:
            with trio.move_on_after(LINGER_SECONDS), suppress(OSError):
                while self._queued or self.unsent:
                    self._sent = trio.Event()
                    await self._sent.wait()
                if self.tls:
                    self._write(self.tls.goodbye())
                self.socket.shutdown(socket.SHUT_WR)
                # Closing with input unread resets the connection, which can lose our last frames.
                while True:
                    await trio.lowlevel.wait_readable(self.socket)
                    if not self.socket.recv(65536):
                        break
        finally:
            self.close_socket()

    def close_socket(self) -> None:
        self.abort()
        trio.lowlevel.notify_closing(self.socket)
        self.socket.close()

    def _decrypt(self, tls: TlsLayer, data: bytes) -> bytes:
        if not tls.started and not data.startswith(TLS_OPENING[:1]):
            self.tls = None  # The peer must be able to read the refusal.
            raise Refusal(
                Code.TLS_REQUIRED,
                "This host uses TLS. Join with the whole tls:// address that it printed.",
            )
        data, answer = tls.decrypt(data)
        if answer:
            # It is part of the handshake, which tells of no change and so needs no commit.
            self._write(answer)
        if tls.ended:
            with suppress(OSError):  # The next read then finds the end.
                self.socket.shutdown(socket.SHUT_RD)
        return data

    def _write(self, data: bytes) -> None:
        if self._sent is not None:
            self._sent.set()
        shared = self._shared
        # If there are unsent bytes, `_drain` is running and these must follow them.
        if not self.unsent:
            sent = self._send_what_fits(data)
            if sent == len(data):
                return
            data = data[sent:]
            shared.backed_up.add(self)
            shared.nursery.start_soon(self._drain)
        self.unsent += data
        shared.unsent += len(data)
        while shared.unsent > shared.max_unsent:
            shared.drop_worst()

    def _send_what_fits(self, data: bytes | bytearray) -> int:
        """Return how many bytes are done with. If the link is broken, that is all of them."""
        try:
            return self.socket.send(data)
        except BlockingIOError:
            return 0
        except OSError:
            self.close()
            return len(data)

    def _forget_unsent(self, size: int) -> None:
        del self.unsent[:size]
        self._shared.unsent -= size
        if not self.unsent:
            self._shared.backed_up.discard(self)
        if self._sent is not None:
            self._sent.set()

    async def _drain(self) -> None:
        with suppress(trio.ClosedResourceError, trio.BusyResourceError):
            while self.unsent:
                await trio.lowlevel.wait_writable(self.socket)
                self._forget_unsent(self._send_what_fits(self.unsent))


class TracedConnection(Connection):
    """A connection that logs every frame, for `--trace`."""

    @cached_property
    def _tracer(self) -> Tracer:
        number = next(_numbers)
        return Tracer(lambda line: log.info("#%d %s", number, line))

    def send(self, data: bytes) -> None:
        if not self.closed:
            self._tracer.from_host(data)
        super().send(data)

    def send_soon(self, data: bytes) -> None:
        if not self.closed:
            self._tracer.from_host(data)
        super().send_soon(data)

    def receive(self) -> bytes:
        data = super().receive()
        self._tracer.from_client(data)
        return data
