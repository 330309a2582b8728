"""The gateway's routes, and whom they trust.

Anybody may fetch the page's files. The posts and the WebSocket act for the visitor whose cookie
comes with them, so they are served only if the `Origin` header shows that our own page is asking.
The bridge reads no cookie, so it is open to all.
"""

import time
from collections.abc import Awaitable, Callable
from typing import TypeAlias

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
from nlk_client.web.device_label import device_label
from nlk_client.web.gateway import Caller, Gateway
from nlk_client.web.messages import Entry, Greeting, Outcome
from nlk_client.web.page_files import PageFiles
from nlk_client.web.shares import wait_for_share
from nlk_client.web.site import HOST, Site
from nlk_client.web.websocket import WebSocket
from nlk_client.web.words import failure, page_words
from nlk_net.protocol.limits import BRIDGE_PATH

# The gateway tells the page in this header which version of the page it has.
VERSION_HEADER = "NLK-Page-Version"
# For this long after entering, the page comes back without asking for a name.
RETURN_SECONDS = 6 * 3600
_COOKIE_SECONDS = 365 * 24 * 3600
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; connect-src 'self'"
)

_PostHandler: TypeAlias = Callable[[Request, Entry, Identity], Awaitable[Greeting | Outcome]]


class Routes:
    def __init__(self, gateway: Gateway, site: Site) -> None:
        self._gateway = gateway
        self._site = site
        self._cookies = CookieCodec(site.secret, site.port)
        self._files = PageFiles()

    def app(self) -> Starlette:
        app = Starlette(
            routes=[
                Route("/start", self._post(self._start), methods=["POST"]),
                Route("/enter", self._post(self._enter), methods=["POST"]),
                Route("/forget", self._post(self._forget), methods=["POST"]),
                Route("/health", self._health),
                Route("/ws", self._socket_without_upgrade),
                Route(f"/{BRIDGE_PATH}", self._socket_without_upgrade),
                Route("/", self._file),
                Route("/{name}", self._file),
                Route("/static/{version}/{name}", self._file),
            ],
            exception_handlers={404: self._not_found},
        )
        # A redirect would name the gateway's own address, which a proxy's visitor cannot reach.
        app.router.redirect_slashes = False
        return app

    async def _socket_without_upgrade(self, _request: Request) -> Response:
        self._site.warn(
            "A request for a WebSocket came without its Upgrade. A proxy must speak HTTP/1.1, and "
            "pass on the headers Upgrade and Connection."
        )
        text = "This address needs a WebSocket. A proxy must pass on Upgrade and Connection."
        return PlainTextResponse(text, 426, {"Upgrade": "websocket"})

    async def _not_found(self, request: Request, _error: Exception) -> Response:
        text = "Not found."
        if request.scope["path"].endswith("/") and "x-forwarded-for" in request.headers:
            self._site.warn(
                "A proxy asked for %s. If the page is to be there, end --web-url in that path.",
                request.scope["path"],
            )
            text += " If the game is to be here, whoever runs it must give this as --web-url."
        return PlainTextResponse(text, 404)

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
            entry = _decode_entry(await request.body())
            # A page whose entry is of an older kind must learn of the new version too.
            headers = {**_security_headers(request), VERSION_HEADER: self._files.version}
            i18n.Translator(entry.language if entry else "en").use()
            if reason := self._site.why_not_our_page(request):
                return PlainTextResponse(reason, 403, headers)
            if entry is None:
                return PlainTextResponse("That is not an entry.", 400, headers)
            secure = _is_secure(request)
            identity = self._identity(request) or new_identity()
            answer = msgspec.json.encode(await serve(request, entry, identity))
            response = Response(answer, 200, headers, "application/json")
            response.set_cookie(
                self._cookies.name_for(secure=secure),
                self._cookies.write(identity),
                max_age=_COOKIE_SECONDS,
                secure=secure,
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
        if self._is_outdated(request, entry):
            text = tr("The game has been upgraded. Reload this page to go on.")
            return Outcome(failure(ClientError(text)))
        # The answer to `/start` has set a cookie, so a browser that sends none refuses them.
        if not self._identity(request):
            self._site.warn("A visitor sent no cookie. Their browser or a proxy has dropped it.")
            error = ClientError.say(
                "This page needs cookies to keep your seat. Allow them, and reload. If they are "
                "allowed, a proxy in front of the game drops them."
            )
            return Outcome(failure(error))
        if entry.no_socket:
            self._site.warn(
                "A visitor's page cannot open its WebSocket. A proxy must speak HTTP/1.1, and pass "
                "on the headers Upgrade and Connection."
            )
        caller = Caller(
            address=_address_of(request),
            page=self._site.address_that_worked(request),
            tunnel_page=self._site.tunnel_address,
            device=device_label(request.headers.get("user-agent", "")),
        )
        try:
            await self._gateway.enter(identity, entry, caller)
        except ClientError as error:
            return Outcome(failure(error))
        identity.entered_at = time.time()
        return Outcome()

    async def _forget(self, request: Request, entry: Entry, identity: Identity) -> Outcome:
        # An outdated page asks for this when it is refused, but its reload must find the seat.
        if not self._is_outdated(request, entry):
            identity.entered_at = 0
        return Outcome()

    def _is_outdated(self, request: Request, entry: Entry) -> bool:
        """Return whether the request comes from a page that could not read today's views."""
        if entry.version:
            return entry.version != self._files.version
        # With no version, it comes from a page of release ab7dc93, or from a program with no page.
        return "referer" in request.headers

    async def socket(
        self, request: HTTPConnection, socket: WebSocket, on_accept: Callable[[], None]
    ) -> None:
        """Show a visit on the socket, or bridge it. Returning without accepting it refuses it."""
        if request.scope["path"] == f"/{BRIDGE_PATH}":
            origin = self._site.origin_to_sign(request)
            await self._gateway.bridges.serve(socket, _address_of(request), origin, on_accept)
            return
        if request.scope["path"] != "/ws" or self._site.why_not_our_page(request):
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
        return self._cookies.find(request.cookies, secure=_is_secure(request))


def _address_of(request: HTTPConnection) -> str:
    """Return the visitor's real address, which `server.py` has put into the request."""
    assert request.client
    return request.client.host


def _is_secure(request: HTTPConnection) -> bool:
    return request.headers["origin"].startswith("https:")


def _decode_entry(body: bytes) -> Entry | None:
    try:
        return msgspec.json.decode(body, type=Entry)
    except (msgspec.MsgspecError, RecursionError, UnicodeError):
        return None


def _security_headers(request: Request) -> dict[str, str]:
    policy = _POLICY
    # Older Safari does not count a WebSocket as 'self'. A policy cannot name an IPv6 address.
    host = request.headers.get("host", "")
    if HOST.fullmatch(host) and "[" not in host:
        policy += f" ws://{host} wss://{host}"
    return {
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
    }
