"""Typed messages over one connection."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import trio

from nlk_client.address import Endpoint
from nlk_client.errors import ClientError, Garbled, LinkLost
from nlk_net.protocol.decoding import decode_reply
from nlk_net.protocol.errors import Refusal
from nlk_net.protocol.framing import FrameReader, frame
from nlk_net.protocol.limits import MAX_REPLY_BYTES
from nlk_net.protocol.replies import Reply
from nlk_net.protocol.requests import Request

ANSWER_SECONDS = 8
_GOODBYE_SECONDS = 0.5


class Wire:
    def __init__(self, stream: trio.abc.Stream) -> None:
        self._stream = stream
        self._reader = FrameReader(MAX_REPLY_BYTES)
        self._frames: Iterator[bytes] = iter(())
        self._sending = trio.StrictFIFOLock()

    async def send(self, *requests: Request) -> None:
        """A broken link is left for `receive` to report, after what did arrive."""
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            async with self._sending:
                await self._stream.send_all(b"".join(map(frame, requests)))

    async def receive(self) -> Reply:
        while True:
            try:
                for body in self._frames:
                    if reply := decode_reply(body):
                        return reply
            except Refusal as refusal:
                raise Garbled(f"The host broke the protocol. {refusal.message}") from None
            if not (data := await self._read()):
                raise LinkLost("The host has gone away. Join again when it is back.")
            self._frames = self._reader.feed(data)

    async def close(self, *last_words: Request) -> None:
        with trio.move_on_after(_GOODBYE_SECONDS) as goodbye:
            goodbye.shield = True
            if last_words:
                await self.send(*last_words)
                # Closing with input unread resets the link, which can destroy those words.
                if isinstance(self._stream, trio.abc.HalfCloseableStream):
                    with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
                        await self._stream.send_eof()
                    while await self._read():
                        pass
        await trio.aclose_forcefully(self._stream)

    async def _read(self) -> bytes:
        try:
            return bytes(await self._stream.receive_some())
        except trio.BrokenResourceError:
            return b""


@contextmanager
def expecting_nlk(endpoint: Endpoint) -> Iterator[None]:
    """Around the first exchange, where silence or nonsense means the wrong program."""
    try:
        with trio.fail_after(ANSWER_SECONDS):
            yield
    except (LinkLost, Garbled, trio.TooSlowError):
        raise ClientError(
            f"Something answers at {endpoint}, but it is not an NLK host. Check the port "
            "(on macOS, AirPlay Receiver often holds 7000)."
        ) from None
