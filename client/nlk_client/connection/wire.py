"""Typed messages over one connection."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import trio

from nlk_client.connection.address import Endpoint
from nlk_client.connection.bridge import BridgeStream
from nlk_client.connection.tls import fingerprint_of
from nlk_client.errors import Garbled, LinkLost, Unreachable, garbled
from nlk_net.protocol.decoding import decode_reply
from nlk_net.protocol.errors import Refusal
from nlk_net.protocol.framing import FrameReader, frame
from nlk_net.protocol.limits import MAX_REPLY_BYTES
from nlk_net.protocol.replies import Reply
from nlk_net.protocol.requests import Request
from nlk_net.protocol.tracing import Tracer

ANSWER_SECONDS = 8
_SEND_SECONDS = 30


class Wire:
    def __init__(
        self, stream: trio.abc.Stream, trace: Callable[[str], object] | None = None
    ) -> None:
        self._stream = stream
        self._tracer = Tracer(trace) if trace else None
        self._reader = FrameReader(MAX_REPLY_BYTES)
        self._frames: Iterator[bytes] = iter(())
        self._sending = trio.StrictFIFOLock()

    @property
    def fingerprint(self) -> str:
        """Return what an account signs to name the peer: a link's origin, or a certificate's hash.

        It is empty on plain TCP.
        """
        if isinstance(self._stream, BridgeStream):
            return self._stream.origin
        if isinstance(self._stream, trio.SSLStream):
            return fingerprint_of(self._stream)
        return ""

    async def send(self, *requests: Request) -> None:
        """Send the requests in one write.

        A broken link raises nothing here. `receive` reports it, after the messages that did arrive.
        """
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            async with self._sending:
                data = b"".join(map(frame, requests))
                if self._tracer:
                    self._tracer.from_client(data)
                with trio.move_on_after(_SEND_SECONDS) as sending:
                    await self._stream.send_all(data)
                if sending.cancelled_caught:  # The host has stopped reading.
                    await self.close()

    async def receive(self) -> Reply:
        """Return the next message of a type that we know. Raises `LinkLost` or `Garbled`."""
        while True:
            try:
                for body in self._frames:
                    if reply := decode_reply(body):
                        return reply
            except Refusal as refusal:
                raise garbled(refusal.message) from None
            data = await self._read()
            if not data:
                raise LinkLost.say("The connection to the host is lost.")
            if self._tracer:
                self._tracer.from_host(data)
            self._frames = self._reader.feed(data)

    async def close(self) -> None:
        await trio.aclose_forcefully(self._stream)

    async def _read(self) -> bytes:
        try:
            return bytes(await self._stream.receive_some())
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            return b""


@contextmanager
def expecting_nlk(endpoint: Endpoint) -> Iterator[None]:
    """Guard a first exchange, in which silence or nonsense means that the peer is no NLK host."""
    try:
        with trio.fail_after(ANSWER_SECONDS):
            yield
    except trio.TooSlowError:
        raise Unreachable.say(
            "{address} takes the connection but says nothing: it is stuck, or it is not an "
            "NLK host. Check the port.",
            address=endpoint,
        ) from None
    except (LinkLost, Garbled):
        raise Unreachable.say(
            "Something answers at {address}, but it is not an NLK host. Check the port "
            "(on macOS, AirPlay Receiver often holds 7000).",
            address=endpoint,
        ) from None
