"""The gateway's end of a WebSocket, to a page or a bridged client. The peer is not trusted.

wsproto does the framing, and hands over a long message in pieces. So a message is refused as soon
as it has passed the limit, however it was split up. Compression is never agreed to, since a few
bytes can unpack to any size, and each connection would need buffers of its own for it.

One task may receive while another sends. With a page's texts only the sender writes, so the two
need no lock. A bridge's bytes take one, since a program's library may want its pongs at once.
"""

import math
from collections.abc import Sequence
from contextlib import suppress

import trio
from wsproto import ConnectionType, events
from wsproto.connection import Connection, ConnectionState
from wsproto.frame_protocol import CloseReason
from wsproto.handshake import H11Handshake
from wsproto.utilities import ProtocolError

from nlk_client.web.messages import MAX_BYTES
from nlk_net.sharing import RateLimit

SEND_SECONDS = 30  # A peer that has not read a message after this long is dropped.
# Pings and the pieces of a message count too, so that no kind of frame can come in a flood.
_FRAMES_AT_ONCE = 200
_FRAMES_A_SECOND = 80


class Closed(Exception):
    """The peer has gone, or has broken the protocol or a limit."""


class NotBinary(Exception):
    """A bridged client has sent a text message."""


class BadHandshake(Exception):
    """A request asks for a WebSocket, but not in the way that the protocol requires."""


class WebSocket:
    def __init__(
        self, stream: trio.abc.Stream, headers: Sequence[tuple[bytes, bytes]], unread: bytes
    ) -> None:
        """Check the headers of the peer's request. `unread` is what has come after them.

        Raises `BadHandshake`.
        """
        handshake = H11Handshake(ConnectionType.SERVER)
        try:
            handshake.initiate_upgrade_connection(list(headers), "/")
            self._acceptance = handshake.send(events.AcceptConnection())
        except (ProtocolError, UnicodeError) as error:
            raise BadHandshake from error
        self.accepted = False
        self._stream = stream
        self._frames = Connection(ConnectionType.SERVER, trailing_data=unread)
        self._limit = RateLimit(_FRAMES_AT_ONCE, _FRAMES_A_SECOND)
        self._pong = b""  # The answer to the latest ping goes out with the next message.
        self._writing = trio.StrictFIFOLock()
        self._send_by = math.inf  # It is finite while a send is unfinished.

    async def accept(self) -> None:
        self.accepted = True
        await self._write(self._acceptance)

    async def send(self, text: str) -> None:
        """Send a message. Raises `Closed`."""
        if self._frames.state is not ConnectionState.OPEN:
            raise Closed
        pong, self._pong = self._pong, b""
        await self._write(pong + self._frames.send(events.TextMessage(text)))

    async def receive(self) -> str:
        """Return the next message. Raises `Closed`."""
        text = ""
        while True:
            match await self._next_frame():
                case events.TextMessage(data=piece, message_finished=finished):
                    text += piece
                    if len(text.encode()) > MAX_BYTES:
                        raise Closed
                    if finished:
                        return text
                case events.Ping() as ping:
                    self._pong = self._frames.send(ping.response())
                case events.Pong():
                    pass
                case _:  # The peer has said goodbye, or has sent what no page sends.
                    raise Closed

    async def send_bytes(self, data: bytes) -> None:
        """Send a binary message. Raises `Closed`."""
        await self._send_in_turn(events.BytesMessage(bytearray(data)))

    async def ping(self) -> None:
        await self._send_in_turn(events.Ping())

    async def receive_bytes(self) -> bytes:
        """Return the piece of a binary message in the next frame, which may be empty.

        No rate is set, since a bot plays as fast as it can. Raises `Closed` and `NotBinary`.
        """
        match await self._next_event():
            case events.BytesMessage(data=piece):
                return bytes(piece)
            case events.TextMessage():
                raise NotBinary
            case events.Ping() as ping:
                await self._send_in_turn(ping.response())
            case events.CloseConnection():
                raise Closed
        return b""

    async def close(self) -> None:
        """Say goodbye, unless a send was cut off in the middle of its frame."""
        if self._send_by == math.inf:
            with suppress(Closed):
                goodbye = events.CloseConnection(CloseReason.NORMAL_CLOSURE)
                await self._write(self._frames.send(goodbye))

    async def _send_in_turn(self, event: events.Event) -> None:
        with trio.move_on_after(SEND_SECONDS):
            async with self._writing:
                if self._frames.state is ConnectionState.OPEN and self._send_by == math.inf:
                    await self._write(self._frames.send(event))
                    return
        raise Closed

    async def _next_event(self) -> events.Event:
        while (frame := next(self._frames.events(), None)) is None:
            self._frames.receive_data(await self._read())
        return frame

    async def _next_frame(self) -> events.Event:
        frame = await self._next_event()
        now = trio.current_time()
        # A peer that talks and never reads is noticed here, which spares each send a timer.
        if now > self._send_by or not self._limit.spend(1, now):
            raise Closed
        return frame

    async def _read(self) -> bytes:
        try:
            data = await self._stream.receive_some(MAX_BYTES)
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            raise Closed from None
        if not data:
            raise Closed
        return bytes(data)

    async def _write(self, data: bytes) -> None:
        self._send_by = trio.current_time() + SEND_SECONDS
        try:
            await self._stream.send_all(data)
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            raise Closed from None
        self._send_by = math.inf
