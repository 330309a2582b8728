"""Reaching a host through its page, whose gateway carries the ordinary frames over a WebSocket."""

import re
import socket
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, urlsplit

import trio
from wsproto import ConnectionType, WSConnection, events
from wsproto.connection import ConnectionState
from wsproto.utilities import ProtocolError

from nlk_client.connection.address import CONNECT_SECONDS
from nlk_client.connection.tls import secure
from nlk_client.errors import ClientError, Unreachable
from nlk_client.i18n import tr
from nlk_net.io.lean_stream import LeanStream
from nlk_net.protocol.limits import BRIDGE_PATH

_USUAL_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[\w.:-]+", re.ASCII)
_UPGRADE_REQUIRED = 426
_NOT_IMPLEMENTED = 501


@dataclass(frozen=True)
class PageAddress:
    """The address of a host's page, as an `Endpoint`. Its `str` has no query and no fragment."""

    scheme: str
    host: str
    port: int
    path: str = "/"

    @classmethod
    def parse(cls, url: str) -> Self:
        """Read an http:// or https:// address. Raises `ValueError`."""
        problem = ValueError(
            tr("{text} is not a link. Paste the whole link that you were sent.", text=repr(url))
        )
        try:
            parts = urlsplit(url)
            host = (parts.hostname or "").encode("idna").decode()
            port = parts.port or _USUAL_PORTS[parts.scheme]
        except (ValueError, KeyError):
            raise problem from None
        if not _HOST.fullmatch(host):
            raise problem
        path = quote(parts.path.removesuffix("index.html"), "/%~").rstrip("/")
        return cls(parts.scheme, host, port, f"{path}/")

    @property
    def netloc(self) -> str:
        """Return the host and the port as a browser writes them."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _USUAL_PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.netloc}"

    def __str__(self) -> str:
        return self.origin + self.path

    async def open(self) -> trio.abc.Stream:
        """Return a new connection to the host. Raises `ClientError`."""
        try:
            with trio.fail_after(CONNECT_SECONDS):
                return await self._open()
        except socket.gaierror:
            raise Unreachable.say(
                "Cannot find {host}. A new link can take a minute to work, and an old one ends "
                "when its host stops: ask for the present link.",
                host=self.host,
            ) from None
        except (OSError, trio.TooSlowError, trio.BrokenResourceError):
            raise self._no_answer() from None

    async def _open(self) -> "BridgeStream":
        stream: trio.abc.Stream = LeanStream(await trio.open_tcp_stream(self.host, self.port))
        if self.scheme == "https":
            stream = await self._secure(stream)
        bridge = BridgeStream(stream, self.origin)
        try:
            refusal = await bridge.shake_hands(self.netloc, self.path + BRIDGE_PATH)
            if refusal:
                raise self._explain(refusal)
        except BaseException:
            await trio.aclose_forcefully(stream)
            raise
        return bridge

    async def _secure(self, stream: trio.abc.Stream) -> trio.abc.Stream:
        try:
            return await secure(stream, self.host, "")
        except Unreachable:
            raise
        except ClientError:
            raise ClientError.say(
                "{host} has no certificate that this machine trusts. Check the link, and this "
                "machine's date.",
                host=self.host,
            ) from None

    def _no_answer(self) -> Unreachable:
        return Unreachable.say(
            "No host answers at {address}. Check your network, and that the link is the present "
            "one.",
            address=self,
        )

    def _explain(self, refusal: events.RejectConnection) -> ClientError:
        status = refusal.status_code
        if status == _UPGRADE_REQUIRED:
            return ClientError.say(
                "The proxy at {address} does not pass on WebSockets. Whoever runs it must pass on "
                "the header Upgrade.",
                address=self,
            )
        if status == _NOT_IMPLEMENTED:
            return ClientError.say(
                "The page at {address} is only for browsers, since it runs without --key.",
                address=self,
            )
        if status >= 500 or status == 429:
            return self._no_answer()
        if 300 <= status < 400:
            return ClientError.say(
                "{address} leads on to another address. Open it in a browser, and use the "
                "address that you end up at.",
                address=self,
            )
        return ClientError.say(
            "{address} is not the page of an NLK host, or that host's nlk is too old for links "
            "(HTTP status {status}). Check the link.",
            address=self,
            status=status,
        )


class BridgeStream(trio.abc.Stream):
    """The bytes in a WebSocket's binary messages. An account signs `origin` on such a stream."""

    def __init__(self, stream: trio.abc.Stream, origin: str) -> None:
        self.origin = origin
        self._stream = stream
        self._socket = WSConnection(ConnectionType.CLIENT)
        self._pong = b""

    async def shake_hands(self, host: str, target: str) -> events.RejectConnection | None:
        """Ask for the WebSocket, and return the refusal if there is one."""
        await self._stream.send_all(self._socket.send(events.Request(host, target)))
        answer = await self._next_event()
        if isinstance(answer, events.RejectConnection):
            return answer
        if not isinstance(answer, events.AcceptConnection):
            raise trio.BrokenResourceError
        return None

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        if self._socket.state is not ConnectionState.OPEN:
            raise trio.BrokenResourceError
        pong, self._pong = self._pong, b""
        message = self._socket.send(events.BytesMessage(bytearray(data)))
        await self._stream.send_all(pong + message)

    async def wait_send_all_might_not_block(self) -> None:
        await self._stream.wait_send_all_might_not_block()

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        """Return the next piece of a message, whatever its size, or nothing at the end."""
        while True:
            match await self._next_event():
                case events.BytesMessage(data=piece) if piece:
                    return bytes(piece)
                case events.Ping() as ping if self._socket.state is ConnectionState.OPEN:
                    # A receive is often cancelled, which must not cut a send in half. So the
                    # answer goes with the next message, and a client sends one every few seconds.
                    self._pong = self._socket.send(ping.response())
                case events.CloseConnection() | None:
                    return b""

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def _next_event(self) -> events.Event | None:
        """Return what the peer has sent next, or None if it has gone or broken the protocol."""
        try:
            while (event := next(self._socket.events(), None)) is None:
                if self._socket.state in (ConnectionState.CLOSED, ConnectionState.REMOTE_CLOSING):
                    return None
                data = await self._stream.receive_some()
                if not data:
                    return None
                self._socket.receive_data(bytes(data))
        except (ProtocolError, UnicodeError):
            return None
        return event
