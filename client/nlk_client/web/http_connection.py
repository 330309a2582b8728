"""HTTP/1.1 on one connection, for a peer that is not trusted.

h11 does the parsing. Every request and response here is small, so each is handled whole: a request
is read to its end before the routes see it, and a response goes out in one write. That leaves two
waits, and each has a deadline that nothing from the peer puts off. So a peer cannot hold a
connection by sending slowly, by never reading, or by asking for something now and then.
"""

import logging
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass
from email.utils import formatdate
from http import HTTPStatus
from typing import TypeAlias
from urllib.parse import unquote

import h11
import trio
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Scope

from nlk_client.web.messages import MAX_BYTES
from nlk_client.web.shares import wait_for_share
from nlk_client.web.websocket import SEND_SECONDS, BadHandshake, Closed, WebSocket

log = logging.getLogger(__name__)

REQUEST_SECONDS = 10  # This includes the wait for its first byte, and any handshake of TLS.
KEEP_ALIVE_SECONDS = 60  # The first response after this long ends the connection.
MAX_HEAD_BYTES = 16 * 1024
_READ_BYTES = 4096
_GOODBYE_SECONDS = 2
_GOODBYE_READS = 16

# A handler that returns without accepting the socket refuses it. It may also raise `Refused`.
SocketHandler: TypeAlias = Callable[[HTTPConnection, WebSocket], Awaitable[None]]
# A request is served inside this context, which may change its scope or raise `Refused`.
Around: TypeAlias = Callable[[Scope], AbstractAsyncContextManager[object]]


@dataclass
class _Response:
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes = b""


class Refused(Exception):
    """A request is not served. The peer is told why, and the connection ends."""

    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        body = text.encode()
        headers = [(b"content-type", b"text/plain"), (b"content-length", b"%d" % len(body))]
        self.response = _Response(status, headers, body)


class HttpConnection:
    """It gives each request to `app`, or to `on_socket` if the request asks for a WebSocket."""

    def __init__(
        self,
        stream: trio.abc.Stream,
        peer: tuple[str, int],
        app: ASGIApp,
        on_socket: SocketHandler,
        around: Around = nullcontext,
    ) -> None:
        self._stream = stream
        self._peer = peer
        self._app = app
        self._on_socket = on_socket
        self._around = around
        self._http = h11.Connection(h11.SERVER, max_incomplete_event_size=MAX_HEAD_BYTES)
        self._keep_until = trio.current_time() + KEEP_ALIVE_SECONDS
        self._wants_body = True  # The response to HEAD has none.

    async def serve(self) -> None:
        """Serve requests until the connection is over. The caller then closes the stream."""
        with suppress(trio.TooSlowError, trio.BrokenResourceError, Closed):
            try:
                while await self._serve_request():
                    self._http.start_next_cycle()
            except Refused as refused:
                await self._respond(refused.response, last=True)
            await self._wait_for_peer_to_close()

    async def _serve_request(self) -> bool:
        """Serve the next request, and return whether another may follow."""
        self._wants_body = True
        await trio.lowlevel.checkpoint()  # Many requests may have come in one read.
        await wait_for_share()
        with trio.fail_after(REQUEST_SECONDS):
            request = await self._next_event()
            if not isinstance(request, h11.Request):
                return False  # The peer has closed the connection.
            self._wants_body = request.method != b"HEAD"
            if request.http_version not in (b"1.0", b"1.1"):
                raise Refused(505, "Use HTTP/1.1.")
            body = await self._read_body()
        scope = self._scope(request)
        async with self._around(scope):
            if _asks_for_socket(request):
                await self._serve_socket(request, scope)
                return False
            response = await _call(self._app, scope, body)
            await self._respond(response, last=trio.current_time() > self._keep_until)
        return self._http.our_state is h11.DONE and self._http.their_state is h11.DONE

    async def _read_body(self) -> bytes:
        body = b""
        while isinstance(event := await self._next_event(), h11.Data):
            body += event.data
            if len(body) > MAX_BYTES:
                raise Refused(413, f"Send at most {MAX_BYTES} bytes.")
        return body

    async def _next_event(self) -> object:
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                self._http.receive_data(bytes(await self._stream.receive_some(_READ_BYTES)))
        except h11.RemoteProtocolError as error:
            if error.error_status_hint == HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE:
                raise Refused(431, "The headers are too long. Clear your cookies.") from None
            raise Refused(400, "That is not a valid HTTP request.") from None
        return event

    def _scope(self, request: h11.Request) -> Scope:
        """Return the request in the form of ASGI, which Starlette reads."""
        path, _, query = request.target.partition(b"?")
        return {
            "type": "http",
            "http_version": request.http_version.decode(),
            "method": request.method.decode(),
            "scheme": "https" if isinstance(self._stream, trio.SSLStream) else "http",
            "path": unquote(path),
            "raw_path": path,
            "query_string": query,
            "headers": list(request.headers),
            "client": self._peer,
        }

    async def _serve_socket(self, request: h11.Request, scope: Scope) -> None:
        unread, _ = self._http.trailing_data
        try:
            socket = WebSocket(self._stream, request.headers, unread)
        except BadHandshake:
            raise Refused(400, "That is not a valid request for a WebSocket.") from None
        await self._on_socket(HTTPConnection(scope), socket)
        if not socket.accepted:
            raise Refused(403, "This is only for the page of a visitor who has entered.")
        with trio.fail_after(_GOODBYE_SECONDS):
            await socket.close()

    async def _respond(self, response: _Response, *, last: bool) -> None:
        headers = [*response.headers, (b"date", formatdate(usegmt=True).encode())]
        if last:
            headers.append((b"connection", b"close"))
        reason = HTTPStatus(response.status).phrase
        parts: list[h11.Event] = [
            h11.Response(status_code=response.status, headers=headers, reason=reason)
        ]
        if self._wants_body:
            parts.append(h11.Data(response.body))
        parts.append(h11.EndOfMessage())
        data = b"".join(self._http.send(part) or b"" for part in parts)
        with trio.fail_after(SEND_SECONDS):
            await self._stream.send_all(data)

    async def _wait_for_peer_to_close(self) -> None:
        """Closing with unread input resets a connection, which can destroy our last message."""
        with trio.fail_after(_GOODBYE_SECONDS):
            if isinstance(self._stream, trio.abc.HalfCloseableStream):
                await self._stream.send_eof()
            for _ in range(_GOODBYE_READS):
                if not await self._stream.receive_some(_READ_BYTES):
                    return


def _asks_for_socket(request: h11.Request) -> bool:
    upgrades = [value.lower() for name, value in request.headers if name == b"upgrade"]
    return request.method == b"GET" and request.http_version == b"1.1" and b"websocket" in upgrades


async def _call(app: ASGIApp, scope: Scope, body: bytes) -> _Response:
    """Return the app's whole response to a request."""
    response = _Response(500, [])

    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    async def send(message: Message) -> None:
        if message["type"] == "http.response.start":
            response.status, response.headers = message["status"], message["headers"]
        else:
            response.body += message.get("body", b"")

    try:
        await app(scope, receive, send)
    except Exception as error:  # The bug is ours, and it costs only this request.
        log.error("A request failed.", exc_info=error)
        raise Refused(500, "The gateway failed on this request.") from None
    return response
