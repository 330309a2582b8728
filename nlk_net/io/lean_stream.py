"""A TCP stream for many short messages, with less work for each than trio's own.

Trio's stream tries to read before it waits, and yields to the other tasks after each write. With
short messages the first try nearly always fails, and the write is nearly always done at once. So
this stream waits before it reads, and a write yields only if it has to wait. A task that writes in
a loop must therefore wait for something else too.
"""

import socket
from contextlib import suppress

import trio

_READ_BYTES = 64 * 1024


class LeanStream(trio.abc.HalfCloseableStream):
    def __init__(self, stream: trio.SocketStream) -> None:
        """Take over the stream's socket, with its options."""
        self.socket = socket.socket(fileno=stream.socket.detach())
        self.socket.setblocking(False)

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        while True:
            self._check_open()
            await trio.lowlevel.wait_readable(self.socket)
            try:
                return self.socket.recv(max_bytes or _READ_BYTES)
            except BlockingIOError:
                continue
            except OSError as error:
                raise trio.BrokenResourceError from error

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        while (sent := self._send_some(data)) < len(data):
            data = memoryview(data)[sent:]
            await self.wait_send_all_might_not_block()

    async def wait_send_all_might_not_block(self) -> None:
        self._check_open()
        await trio.lowlevel.wait_writable(self.socket)

    async def send_eof(self) -> None:
        with suppress(OSError):  # The next read tells of a broken connection.
            self.socket.shutdown(socket.SHUT_WR)
        await trio.lowlevel.checkpoint()

    async def aclose(self) -> None:
        if self.socket.fileno() != -1:
            trio.lowlevel.notify_closing(self.socket)
            self.socket.close()
        await trio.lowlevel.checkpoint()

    def _send_some(self, data: bytes | bytearray | memoryview) -> int:
        self._check_open()
        try:
            return self.socket.send(data)
        except BlockingIOError:
            return 0
        except OSError as error:
            raise trio.BrokenResourceError from error

    def _check_open(self) -> None:
        if self.socket.fileno() == -1:
            raise trio.ClosedResourceError
