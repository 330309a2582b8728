"""The bridge, which carries the ordinary frames between a WebSocket and the host.

With it the page's link serves a terminal or a bot too. The host does all that it does for any other
client. The bridge only tells it whose connection this is, and keeps back the two requests that
would let a client pose as somebody else or as the operator. It reads no cookie, so a page of any
origin may use it and gains nothing of the visitor's by that.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import trio

from nlk_client.connection.address import Endpoint
from nlk_client.connection.handshake import Forwarded
from nlk_client.errors import ClientError
from nlk_client.web.admission import MAX_VISITS, MAX_VISITS_PER_ADDRESS
from nlk_client.web.http_connection import Refused
from nlk_client.web.shares import Shares, wait_for_share
from nlk_client.web.websocket import Closed, NotBinary, WebSocket
from nlk_net.protocol.decoding import decode_plain_move, unpack
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import FrameReader, frame, framed
from nlk_net.protocol.limits import MAX_REPLY_BYTES, MAX_REQUEST_BYTES, MAX_REQUEST_ITEMS
from nlk_net.protocol.replies import Error
from nlk_net.protocol.requests import Forward
from nlk_net.sharing import LOOPBACK, visitor_source

PING_SECONDS = 20  # Proxies end a WebSocket that has been quiet for a minute or so.
_HANG_UP_SECONDS = 2
_NOT_BRIDGED = ("forward", "admin")
_WELCOME = b"\xa4type\xa7welcome"  # The host writes the type first, after the map's first byte.


class Bridges:
    def __init__(self, host: Endpoint, key: str | None, shares: Shares) -> None:
        self._host = host
        self._key = key
        self._shares = shares
        self._protected: Counter[str] = Counter()  # It counts by source.

    async def serve(
        self, socket: WebSocket, address: str, origin: str, protect: Callable[[], None]
    ) -> None:
        """Carry frames until either end goes. Raises `Refused` if the host cannot be reached.

        `protect` keeps the connection from being ended to make room for another.
        """
        if not self._key:
            raise Refused(501, "This gateway runs without --key, so it serves only browsers.")
        source = visitor_source(address)
        self._shares.of_new_visit(source).use()
        try:
            host = await Forwarded(self._host, Forward(self._key, address, origin)).open()
        except ClientError:
            raise Refused(503, "The host does not answer.") from None
        try:
            await socket.accept()
            with self._protection(source, protect) as on_welcome:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(_to_host, socket, host, nursery.cancel_scope)
                    await _to_client(host, socket, on_welcome)
                    nursery.cancel_scope.cancel()
        finally:
            await trio.aclose_forcefully(host)

    @contextmanager
    def _protection(self, source: str, protect: Callable[[], None]) -> Iterator[Callable[[], None]]:
        """Yield a function that protects the connection of a player, unless too many are.

        So strangers cannot push out players, and bridges cannot take all the room of the page.
        """
        is_counted = False

        def on_welcome() -> None:
            nonlocal is_counted
            has_share = source == LOOPBACK or self._protected[source] < MAX_VISITS_PER_ADDRESS
            if has_share and self._protected.total() < MAX_VISITS and not is_counted:
                is_counted = True
                self._protected[source] += 1
                protect()

        try:
            yield on_welcome
        finally:
            if is_counted:
                self._protected -= Counter([source])


async def _to_client(
    host: trio.abc.Stream, socket: WebSocket, on_welcome: Callable[[], None]
) -> None:
    """Send each of the host's frames as one message."""
    frames = FrameReader(MAX_REPLY_BYTES)
    with suppress(Closed, Refusal, trio.BrokenResourceError):
        while True:
            await wait_for_share()
            with trio.move_on_after(PING_SECONDS) as quiet:
                data = bytes(await host.receive_some())
            if quiet.cancelled_caught:
                await socket.ping()
                continue
            if not data:
                return
            for body in frames.feed(data):
                if body.startswith(_WELCOME, 1):
                    on_welcome()
                await socket.send_bytes(framed(body))


async def _to_host(socket: WebSocket, host: trio.abc.Stream, bridge: trio.CancelScope) -> None:
    frames = FrameReader(MAX_REQUEST_BYTES)
    try:
        while True:
            await trio.lowlevel.checkpoint()  # Many frames may have come in one read.
            await wait_for_share()
            for body in frames.feed(await socket.receive_bytes()):
                _check(body)
                await host.send_all(framed(body))
    except NotBinary:
        await _refuse(socket, Refusal(Code.BAD_FRAME, "Send binary messages, and not text."))
    except Refusal as refusal:
        await _refuse(socket, refusal)
    except trio.BrokenResourceError:
        await trio.sleep(_HANG_UP_SECONDS)  # The host has hung up, and may have said why.
    except Closed:
        pass
    bridge.cancel()


def _check(body: bytes) -> None:
    """Raise `Refusal` unless the frame may go to the host. It is read just as the host reads it."""
    if decode_plain_move(body):
        return
    kind = unpack(body, MAX_REQUEST_ITEMS, levels=2).get("type")
    if kind in _NOT_BRIDGED:
        raise Refusal(Code.NOT_BRIDGED, f"`{kind}` cannot be sent through the bridge.")


async def _refuse(socket: WebSocket, refusal: Refusal) -> None:
    with suppress(Closed):
        await socket.send_bytes(frame(Error(refusal.code, refusal.message)))
