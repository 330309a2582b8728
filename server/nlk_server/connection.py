"""One client's socket. Sending never waits, so a slow reader holds up nobody else."""

import socket
from contextlib import suppress

import trio

from nlk_server.outbox import Outbox
from nlk_server.player import Link

MAX_UNSENT_BYTES = 2 * 1024 * 1024
LINGER_SECONDS = 2
_READ_BYTES = 4096


class Connection(Link):
    __slots__ = ("_nursery", "_outbox", "_queued", "_sent", "_socket", "_unsent", "reading")

    def __init__(self, sock: socket.socket, outbox: Outbox, nursery: trio.Nursery) -> None:
        super().__init__()
        sock.setblocking(False)
        with suppress(OSError):  # a socket pair has no such option
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket = sock
        self._outbox = outbox
        self._nursery = nursery
        self._queued = bytearray()  # waits for the outbox
        self._unsent = bytearray()  # waits for room in the kernel's buffer
        self._sent: trio.Event | None = None
        self.reading = trio.CancelScope()  # cancelled when the host hangs up

    def send(self, data: bytes) -> None:
        if self.closed:
            return
        if len(self._queued) + len(self._unsent) + len(data) > MAX_UNSENT_BYTES:
            self.close()
            return
        if not self._queued:
            self._outbox.add(self)
        self._queued += data

    def close(self) -> None:
        self.closed = True
        self.reading.cancel()

    def flush(self) -> None:
        draining = bool(self._unsent)
        self._unsent += self._queued
        self._queued.clear()
        if not draining:
            self._send_what_fits()
            if self._unsent:
                self._nursery.start_soon(self._drain)

    async def receive(self) -> bytes:
        """Some bytes, or none once the peer has gone."""
        while True:
            try:
                await trio.lowlevel.wait_readable(self._socket)
                return self._socket.recv(_READ_BYTES)
            except BlockingIOError:
                continue
            except OSError:
                return b""

    async def hang_up(self) -> None:
        """Deliver what is queued, if the peer takes it soon, and close the socket."""
        self.closed = True
        try:
            with trio.move_on_after(LINGER_SECONDS), suppress(OSError):
                while self._queued or self._unsent:
                    self._sent = trio.Event()
                    await self._sent.wait()
                self._socket.shutdown(socket.SHUT_WR)
                # Closing with input unread resets the connection, which can destroy our last words.
                while await self.receive():
                    pass
        finally:
            self._queued.clear()
            self._unsent.clear()
            trio.lowlevel.notify_closing(self._socket)
            self._socket.close()

    def _send_what_fits(self) -> None:
        try:
            del self._unsent[: self._socket.send(self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()
            self.close()
        if self._sent is not None:
            self._sent.set()

    async def _drain(self) -> None:
        with suppress(trio.ClosedResourceError):
            while self._unsent:
                await trio.lowlevel.wait_writable(self._socket)
                self._send_what_fits()
