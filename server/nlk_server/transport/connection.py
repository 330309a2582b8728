"""One client's socket. Sending never waits, so a slow reader holds up nobody else."""

import logging
import math
import socket
import ssl
from contextlib import suppress
from functools import cached_property
from itertools import count

import trio

from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import TLS_OPENING, frame
from nlk_net.protocol.replies import Error
from nlk_net.protocol.tracing import Tracer
from nlk_server.lobby.link import Link
from nlk_server.transport.epoll_reader import EpollReader, FastPath, receive
from nlk_server.transport.outbox import Outbox
from nlk_server.transport.tls import TlsLayer

MAX_UNSENT_BYTES = 2 * 1024 * 1024
LINGER_SECONDS = 2
_NOT_READING = frame(Error(Code.SILENT, "You left too much unread, so you were dropped."))

# The system probes a quiet link and gives a dead one up in about 25 seconds, which covers clients
# that send no heartbeat. Each system has some of these.
_TCP_OPTIONS = [
    (getattr(socket, name), value)
    for name, value in {
        "TCP_NODELAY": 1,
        "TCP_KEEPIDLE": 10,
        "TCP_KEEPALIVE": 10,
        "TCP_KEEPINTVL": 5,
        "TCP_KEEPCNT": 3,
        "TCP_USER_TIMEOUT": 25_000,
    }.items()
    if hasattr(socket, name)
]


class Connection(Link):
    __slots__ = (
        "_nursery",
        "_outbox",
        "_queued",
        "_sent",
        "_socket",
        "_tls",
        "_unsent",
        "reading",
        "silent_at",
    )

    def __init__(
        self, sock: socket.socket, source: str, outbox: Outbox, nursery: trio.Nursery
    ) -> None:
        super().__init__(source)
        sock.setblocking(False)
        with suppress(OSError):  # a socket pair has no such options
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for option, value in _TCP_OPTIONS:
                sock.setsockopt(socket.IPPROTO_TCP, option, value)
        self._socket = sock
        self._outbox = outbox
        self._nursery = nursery
        self._tls: TlsLayer | None = None
        self._queued = bytearray()  # waits for the outbox
        self._unsent = bytearray()  # waits for room in the kernel's buffer
        self._sent: trio.Event | None = None
        self.reading = trio.CancelScope()  # cancelled when the host hangs up
        self.silent_at = math.inf  # when the peer will have been quiet for too long

    def send(self, data: bytes) -> None:
        if self.closed:
            return
        if not self._queued:
            self._outbox.add(self)
        if len(self._queued) + len(self._unsent) + len(data) > MAX_UNSENT_BYTES:
            data = _NOT_READING
            self.close()
        self._queued += data

    def close(self) -> None:
        self.closed = True
        self.reading.cancel()

    def flush(self) -> None:
        data: bytes | bytearray = self._queued
        if self._tls and data:
            with suppress(ssl.SSLError):  # the handshake never finished
                self._tls.encrypt(data)
            data = self._tls.output()
        self._write(data)
        self._queued.clear()

    def discard(self) -> None:
        self._queued.clear()

    async def start_tls(self, context: ssl.SSLContext) -> None:
        """Raises `Refusal`, to be sent in the clear, if the peer does not speak TLS."""
        opening = await receive(self._socket, 1, socket.MSG_PEEK)
        if opening and opening != TLS_OPENING[:1]:
            raise Refusal(
                Code.TLS_REQUIRED,
                "This host uses TLS. Join with the whole tls:// address that it printed.",
            )
        self._tls = TlsLayer(context)

    async def receive_rest(self, fast_path: FastPath, epoll_reader: EpollReader) -> bytes:
        """As `receive`. Plain TCP is first offered to `fast_path`."""
        if self._tls:
            return await self.receive()
        return await epoll_reader.receive(self._socket, fast_path)

    async def receive(self) -> bytes:
        """Some bytes, or none once the peer has gone."""
        if self._tls is None:
            return await receive(self._socket)
        while not self._tls.ended and (data := await receive(self._socket)):
            try:
                data = self._tls.decrypt(data)
            except ssl.SSLError:
                break
            finally:
                # The handshake announces nothing, so it need not wait for a commit.
                self._write(self._tls.output())
            if data:
                return data
        return b""

    async def hang_up(self) -> None:
        """Deliver what is queued, if the peer takes it soon, and close the socket."""
        self.closed = True
        try:
            with trio.move_on_after(LINGER_SECONDS), suppress(OSError):
                while self._queued or self._unsent:
                    self._sent = trio.Event()
                    await self._sent.wait()
                if self._tls:
                    self._tls.say_goodbye()
                    self._write(self._tls.output())
                self._socket.shutdown(socket.SHUT_WR)
                # Closing with input unread resets the connection, which can lose our last frames.
                while await receive(self._socket, 65536):
                    pass
        finally:
            self._queued.clear()
            self._unsent.clear()
            trio.lowlevel.notify_closing(self._socket)
            self._socket.close()

    def _write(self, data: bytes | bytearray) -> None:
        if self._unsent:
            self._unsent += data
        elif (sent := self._send_what_fits(data)) < len(data):
            self._unsent += data[sent:]
            self._nursery.start_soon(self._drain)

    def _send_what_fits(self, data: bytes | bytearray) -> int:
        if self._sent is not None:
            self._sent.set()
        try:
            return self._socket.send(data) if data else 0
        except BlockingIOError:
            return 0
        except OSError:
            self.close()
            return len(data)

    async def _drain(self) -> None:
        with suppress(trio.ClosedResourceError):
            while self._unsent:
                await trio.lowlevel.wait_writable(self._socket)
                del self._unsent[: self._send_what_fits(self._unsent)]


log = logging.getLogger(__name__)
_numbers = count(1)


class TracedConnection(Connection):
    """It logs every frame."""

    @cached_property
    def _tracer(self) -> Tracer:
        number = next(_numbers)
        return Tracer(lambda line: log.info("#%d %s", number, line))

    def send(self, data: bytes) -> None:
        if not self.closed:
            self._tracer.from_host(data)
        super().send(data)

    async def receive_rest(self, fast_path: FastPath, epoll_reader: EpollReader) -> bytes:
        return await self.receive()

    async def receive(self) -> bytes:
        data = await super().receive()
        self._tracer.from_client(data)
        return data
