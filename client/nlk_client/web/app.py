"""The gateway's routes, and whom they trust."""

import re
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import trio
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from nlk_client import i18n
from nlk_client.errors import ClientError
from nlk_client.web import page_link
from nlk_client.web.cookie import CookieCodec, Identity, new_identity
from nlk_client.web.gateway import Gateway
from nlk_client.web.messages import MAX_BYTES, Entry, Greeting, Outcome
from nlk_client.web.words import failure, page_words

STATIC = Path(__file__).with_name("static")
RETURN_SECONDS = 6 * 3600  # for this long after entering, the page comes back without asking
_COOKIE_SECONDS = 365 * 24 * 3600
_BODY_SECONDS = 10
# By hand, since Windows takes these from its registry, where .js is often wrong.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; connect-src 'self'"
)
_HOST = re.compile(r"[\w.:\[\]-]{1,260}", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Site:
    secret: bytes = field(repr=False)
    address: str  # for friends, as far as this machine can tell
    public: bool = False  # the operator has given that address
    proxies: frozenset[str] = frozenset()  # whose `X-Forwarded-For` is believed


class Routes:
    def __init__(self, gateway: Gateway, site: Site) -> None:
        self._gateway, self._site = gateway, site
        self._cookies = CookieCodec(site.secret)
        self._files = {p.name: p.read_bytes() for p in STATIC.iterdir() if p.suffix in _TYPES}

    def app(self) -> Starlette:
        return Starlette(
            routes=[
                Route("/start", self._post(self._start), methods=["POST"]),
                Route("/enter", self._post(self._enter), methods=["POST"]),
                Route("/forget", self._post(self._forget), methods=["POST"]),
                WebSocketRoute("/ws", self._socket),
                Route("/", self._file),
                Route("/{name}", self._file),
            ]
        )

    async def _file(self, request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in self._files:
            return PlainTextResponse("Not found", 404)
        return Response(self._files[name], 200, _headers(request), _TYPES[Path(name).suffix])

    def _post(
        self, serve: Callable[[Request, Entry, Identity], Awaitable[Greeting | Outcome]]
    ) -> Callable[[Request], Awaitable[Response]]:
        """Each takes an `Entry`, and may change the cookie."""

        async def handle(request: Request) -> Response:
            if not self._is_our_page(request):
                return PlainTextResponse("This is only for the page itself.", 403)
            if not (entry := await _read_entry(request)):
                return PlainTextResponse(f"Send an entry of up to {MAX_BYTES} bytes.", 400)
            i18n.Translator(entry.language).use()
            identity = self._identity(request) or new_identity()
            answer = msgspec.json.encode(await serve(request, entry, identity))
            response = Response(answer, 200, _headers(request), "application/json")
            response.set_cookie(
                self._cookies.name,
                self._cookies.write(identity),
                max_age=_COOKIE_SECONDS,
                secure=request.headers["origin"].startswith("https:"),
                httponly=True,
                samesite="strict",
            )
            return response

        return handle

    async def _start(self, _request: Request, _entry: Entry, identity: Identity) -> Greeting:
        returning = time.time() - identity.entered_at < RETURN_SECONDS
        returning |= identity.secret in self._gateway.admitted and bool(identity.entered_at)
        return Greeting(page_words(), identity.name, returning)

    async def _enter(self, request: Request, entry: Entry, identity: Identity) -> Outcome:
        try:
            if not self._identity(request):  # `start` has offered one
                raise ClientError(page_words().no_cookies)
            await self._gateway.enter(identity, entry, self._address(request), self._home(request))
        except ClientError as error:
            return Outcome(failure(error))
        identity.entered_at = time.time()
        return Outcome()

    async def _forget(self, _request: Request, _entry: Entry, identity: Identity) -> Outcome:
        identity.entered_at = 0
        return Outcome()

    async def _socket(self, socket: WebSocket) -> None:
        identity = self._identity(socket) if self._is_our_page(socket) else None
        if identity and (admitted := self._gateway.admitted.get(identity.secret)):
            await socket.accept()
            await page_link.show(admitted.visit, socket, admitted.ticket)
        with suppress(WebSocketDisconnect, RuntimeError):
            await socket.close()

    def _identity(self, request: HTTPConnection) -> Identity | None:
        return self._cookies.read(request.cookies.get(self._cookies.name))

    def _is_our_page(self, request: HTTPConnection) -> bool:
        scheme, _, place = request.headers.get("origin", "").partition("://")
        ours = {request.headers.get("host"), urlsplit(self._site.address).netloc}
        return scheme in ("http", "https") and place in ours and bool(_HOST.fullmatch(place))

    def _address(self, request: Request) -> str:
        """Only the last entry is the proxy's own word; the visitor may have written the others."""
        address = request.client.host if request.client else "127.0.0.1"
        if address in self._site.proxies:
            claimed = ",".join(request.headers.getlist("x-forwarded-for")).rpartition(",")[2]
            with suppress(ValueError):
                return str(ip_address(claimed.strip().partition("%")[0]))
        return address

    def _home(self, request: Request) -> str:
        """The address that worked for this visitor, unless it works only on this machine."""
        origin = request.headers["origin"]
        local = re.match(r"https?://(localhost|127\.[\d.]+|\[::1\])(:|$)", origin)
        return self._site.address if self._site.public or local else f"{origin}/"


async def _read_entry(request: Request) -> Entry | None:
    body = b""
    with suppress(msgspec.MsgspecError, RecursionError, UnicodeError, ClientDisconnect):
        with trio.move_on_after(_BODY_SECONDS):
            async with aclosing(request.stream()) as chunks:
                async for chunk in chunks:
                    if len(body := body + chunk) > MAX_BYTES:
                        return None
        return msgspec.json.decode(body, type=Entry)
    return None


def _headers(request: Request) -> dict[str, str]:
    # Older Safari does not count a WebSocket as 'self'.
    host = request.headers.get("host", "")
    sockets = f" ws://{host} wss://{host}" if _HOST.fullmatch(host) and "[" not in host else ""
    return {
        "Content-Security-Policy": _POLICY + sockets,
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-cache",
    }
