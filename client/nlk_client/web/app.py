"""The gateway's routes, and whom they trust.

Anybody may fetch the page's files. The posts and the WebSocket act for the visitor whose cookie
comes with them, so they are served only if the `Origin` header shows that our own page is asking.
"""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeAlias
from urllib.parse import urlsplit

import msgspec
from starlette.applications import Starlette
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from nlk_client import i18n
from nlk_client.errors import ClientError
from nlk_client.i18n import tr
from nlk_client.web import page_link
from nlk_client.web.cookie import CookieCodec, Identity, new_identity
from nlk_client.web.gateway import Gateway
from nlk_client.web.messages import Entry, Greeting, Outcome
from nlk_client.web.page_files import PageFiles
from nlk_client.web.shares import wait_for_share
from nlk_client.web.websocket import WebSocket
from nlk_client.web.words import failure, page_words
from nlk_net.sharing import plain_address

# The page and the gateway tell each other in this header which version of the page they have.
VERSION_HEADER = "NLK-Page-Version"
# For this long after entering, the page comes back without asking for a name.
RETURN_SECONDS = 6 * 3600
_COOKIE_SECONDS = 365 * 24 * 3600
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; connect-src 'self'"
)
_HOST = re.compile(r"[\w.:\[\]-]{1,260}", re.ASCII)
_LOCAL_ORIGIN = re.compile(r"https?://(localhost|127\.[\d.]+|\[::1\])(:|$)")

_PostHandler: TypeAlias = Callable[[Request, Entry, Identity], Awaitable[Greeting | Outcome]]


@dataclass(frozen=True, kw_only=True)
class Site:
    secret: bytes = field(repr=False)  # The cookies are encrypted with it.
    address: str  # Friends open the page there, as far as this machine can tell.
    public: bool = False  # The operator has given that address, so it is no guess.
    proxies: frozenset[str] = frozenset()  # Their `X-Forwarded-For` is believed.
    port: int = 0  # The gateway listens there. It tells its cookie from another gateway's.


class Routes:
    def __init__(self, gateway: Gateway, site: Site) -> None:
        self._gateway = gateway
        self._site = site
        self._cookies = CookieCodec(site.secret, site.port)
        self._files = PageFiles()

    def app(self) -> Starlette:
        return Starlette(
            routes=[
                Route("/start", self._post(self._start), methods=["POST"]),
                Route("/enter", self._post(self._enter), methods=["POST"]),
                Route("/forget", self._post(self._forget), methods=["POST"]),
                Route("/health", self._health),
                Route("/", self._file),
                Route("/{name}", self._file),
                Route("/static/{version}/{name}", self._file),
            ]
        )

    async def _health(self, _request: Request) -> Response:
        headers = {"Cache-Control": "no-store"}
        if await self._gateway.host_check.host_answers():
            return PlainTextResponse("ok\n", 200, headers)
        return PlainTextResponse("The host does not answer.\n", 503, headers)

    async def _file(self, request: Request) -> Response:
        response = self._files.respond(request)
        response.headers.update(_security_headers(request))
        return response

    def _post(self, serve: _PostHandler) -> Callable[[Request], Awaitable[Response]]:
        """Return an endpoint that reads an `Entry`, calls `serve` and sets the cookie.

        `serve` may change the identity that it is given, and the cookie keeps the change.
        """

        async def handle(request: Request) -> Response:
            if not self._is_our_page(request):
                return PlainTextResponse("This is only for the page itself.", 403)
            entry = _decode_entry(await request.body())
            # A page whose entry is of an older kind must learn of the new version too.
            headers = {**_security_headers(request), VERSION_HEADER: self._files.version}
            if entry is None:
                return PlainTextResponse("That is not an entry.", 400, headers)
            i18n.Translator(entry.language).use()
            identity = self._identity(request) or new_identity()
            answer = msgspec.json.encode(await serve(request, entry, identity))
            response = Response(answer, 200, headers, "application/json")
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
        return Greeting(page_words(), identity.name, self._is_returning(identity))

    def _is_returning(self, identity: Identity) -> bool:
        if not identity.entered_at:
            return False
        if identity.secret in self._gateway.admitted:
            return True
        return time.time() - identity.entered_at < RETURN_SECONDS

    async def _enter(self, request: Request, entry: Entry, identity: Identity) -> Outcome:
        if self._is_outdated(request):
            text = tr("The game has been upgraded. Reload this page to go on.")
            return Outcome(failure(ClientError(text)))
        # The answer to `/start` has set a cookie, so a browser that sends none refuses them.
        if not self._identity(request):
            return Outcome(failure(ClientError(page_words().no_cookies)))
        address, site = self._visitor_address(request), self._address_for_friends(request)
        try:
            await self._gateway.enter(identity, entry, address, site)
        except ClientError as error:
            return Outcome(failure(error))
        identity.entered_at = time.time()
        return Outcome()

    async def _forget(self, request: Request, _entry: Entry, identity: Identity) -> Outcome:
        # An outdated page asks for this when it is refused, but its reload must find the seat.
        if not self._is_outdated(request):
            identity.entered_at = 0
        return Outcome()

    def _is_outdated(self, request: Request) -> bool:
        """Return whether the request comes from a page that could not read today's views."""
        if VERSION_HEADER in request.headers:
            return request.headers[VERSION_HEADER] != self._files.version
        # With no version, it comes from a page of release ab7dc93, or from a program with no page.
        return "referer" in request.headers

    async def socket(
        self, request: HTTPConnection, socket: WebSocket, on_accept: Callable[[], None]
    ) -> None:
        """Show a visit on the socket. Returning without accepting the socket refuses it."""
        if request.scope["path"] != "/ws" or not self._is_our_page(request):
            return
        identity = self._identity(request)
        if identity and (admitted := self._gateway.admitted.get(identity.secret)):
            admitted.share.use()
            await wait_for_share()
            on_accept()
            await socket.accept()
            page_id = request.query_params.get("page", "")
            await page_link.show(
                admitted.visit, page_id, socket, admitted.ticket, self._gateway.rounds
            )

    def _identity(self, request: HTTPConnection) -> Identity | None:
        return self._cookies.find(request.cookies)

    def _is_our_page(self, request: HTTPConnection) -> bool:
        scheme, _, host = request.headers.get("origin", "").partition("://")
        if scheme not in ("http", "https") or not _HOST.fullmatch(host):
            return False
        return host in (request.headers.get("host"), urlsplit(self._site.address).netloc)

    def _visitor_address(self, request: Request) -> str:
        """Return the peer's IP address, or the one that a trusted proxy reports."""
        peer = request.client.host if request.client else "127.0.0.1"
        if peer not in self._site.proxies:
            return peer
        # Only the last entry is the proxy's own. The visitor may have written the others.
        entries = ",".join(request.headers.getlist("x-forwarded-for")).split(",")
        try:
            return plain_address(entries[-1].strip())
        except ValueError:
            return peer

    def _address_for_friends(self, request: Request) -> str:
        """Return the page's address for this visitor's invitations.

        It is the one that worked for the visitor, unless that works only on this machine or the
        operator has given one.
        """
        origin = request.headers["origin"]
        if self._site.public or _LOCAL_ORIGIN.match(origin):
            return self._site.address
        return f"{origin}/"


def _decode_entry(body: bytes) -> Entry | None:
    try:
        return msgspec.json.decode(body, type=Entry)
    except (msgspec.MsgspecError, RecursionError, UnicodeError):
        return None


def _security_headers(request: Request) -> dict[str, str]:
    policy = _POLICY
    # Older Safari does not count a WebSocket as 'self'. A policy cannot name an IPv6 address.
    host = request.headers.get("host", "")
    if _HOST.fullmatch(host) and "[" not in host:
        policy += f" ws://{host} wss://{host}"
    return {
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
    }
