"""Where the page is, whom a request comes from, and what a proxy in front of it has got wrong.

A request reaches the gateway directly, through a reverse proxy, or through the tunnel of a shared
host. Anybody can write any header, so each is believed only where a peer that we trust has written
it: `X-Forwarded-For` from a proxy that the operator has named, and `CF-Connecting-IP` on the
tunnel's own port, which only this machine can reach.
"""

import logging
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import trio
from starlette.requests import HTTPConnection

from nlk_client.i18n import tr
from nlk_client.web.http_connection import Refused
from nlk_net.sharing import RateLimits, plain_address
from nlk_net.text import harmless

log = logging.getLogger(__name__)

HOST = re.compile(r"[\w.:\[\]-]{1,260}", re.ASCII)
THROUGH_TUNNEL = "nlk.through_tunnel"  # A request's scope has this key, and it is true or false.
_LOCAL_ORIGIN = re.compile(r"https?://(localhost|127\.[\d.]+|\[::1\])(:|$)")
_SECONDS_BETWEEN_WARNINGS = 600
_LONGEST_LOGGED = 100


@dataclass(kw_only=True)
class Site:
    secret: bytes = field(repr=False)  # The cookies are encrypted with it.
    address: str  # Friends open the page there, as far as this machine can tell.
    public: bool = False  # The operator has given that address, so it is no guess.
    proxies: frozenset[str] = frozenset()  # Their `X-Forwarded-For` is believed.
    port: int = 0  # The gateway listens there. It tells its cookie from another gateway's.
    own_origins: frozenset[str] = frozenset()  # These lead straight to the gateway's port.
    host_has_tls: bool = False
    tunnel_address: str = ""  # It is empty unless a tunnel is open.
    _warnings: RateLimits = field(
        default_factory=lambda: RateLimits(1, 1 / _SECONDS_BETWEEN_WARNINGS), repr=False
    )

    @property
    def path(self) -> str:
        """Return the path of the page's address, which is "/" unless a proxy gives it another."""
        return urlsplit(self.address).path

    def warn(self, problem: str, *values: str) -> None:
        """Log a problem, but only now and then, since anybody can cause it again and again."""
        if self._warnings[problem].spend(1, trio.current_time()):
            log.warning(problem, *(harmless(value[:_LONGEST_LOGGED]) for value in values))

    def visitor_address(self, request: HTTPConnection) -> str:
        """Return the IP address that a request really comes from. Raises `Refused`."""
        peer = request.client.host if request.client else "127.0.0.1"
        if request.scope[THROUGH_TUNNEL]:
            try:
                (claimed,) = request.headers.getlist("cf-connecting-ip")
                return plain_address(claimed.strip())
            except ValueError:
                raise Refused(403, "This port is only for the tunnel.") from None
        # Only the last entry is the proxy's own. The visitor may have written the others.
        last = ",".join(request.headers.getlist("x-forwarded-for")).rpartition(",")[2].strip()
        if peer not in self.proxies:
            if last:
                self.warn(
                    "A request from %s has X-Forwarded-For. If that is your proxy, give it as "
                    "--web-proxy, or all its visitors count as one address for limits and bans.",
                    peer,
                )
            return peer
        try:
            return plain_address(last)
        except ValueError:
            if "origin" in request.headers and not self._is_direct(request):
                self.warn(
                    "The proxy at %s gives no address in X-Forwarded-For, so all its visitors "
                    "count as one address for limits and bans.",
                    peer,
                )
            return peer

    def why_not_our_page(self, request: HTTPConnection) -> str | None:
        """Return what to tell the sender if another site may have made this request, or None."""
        origin = request.headers.get("origin", "")
        scheme, _, name = origin.partition("://")
        if scheme not in ("http", "https") or not HOST.fullmatch(name):
            self.warn("A request has no valid Origin. A proxy must pass that header on.")
            return tr(
                "The header Origin did not reach the game. If it runs behind a proxy, that must "
                "pass the header on."
            )
        host = request.headers.get("host", "")
        if name in (host, urlsplit(self.address).netloc):
            return None
        self.warn(
            "A page at %s was refused, since its request has the Host %s. If that page is yours, "
            "have the proxy pass on the header Host, or give that address as --web-url.",
            origin,
            host,
        )
        return tr(
            "The game does not know the address {address}. Whoever runs it must have their proxy "
            "pass on the header Host, or give this address as --web-url.",
            address=origin,
        )

    def address_that_worked(self, request: HTTPConnection) -> str:
        """Return the page's address as this visitor has reached it, if their friends can too.

        Otherwise, or if the operator has given one, return the address that the site knows.
        """
        origin = request.headers["origin"]
        if not request.scope[THROUGH_TUNNEL] and (self.public or _LOCAL_ORIGIN.match(origin)):
            return self.address
        return f"{origin}/"

    def origin_to_sign(self, request: HTTPConnection) -> str:
        """Return the origin that a bridged client must sign. Raises `Refused`.

        It must be one of ours. Otherwise another site could have a player sign its own origin, and
        pass that proof on with a `Host` header to match.
        """
        host = request.headers.get("host", "").lower()
        if request.scope[THROUGH_TUNNEL]:
            if not HOST.fullmatch(host):
                raise Refused(400, "The header Host is not valid.")
            return f"https://{host}"  # Cloudflare finds the tunnel by this very header.
        direct = f"{request.scope['scheme']}://{host}"
        is_proxied = "x-forwarded-for" in request.headers
        if direct in self.own_origins and not is_proxied:
            return direct
        # A host on plain TCP takes a proof for any place on its own port, so it loses nothing by
        # a name that only the header vouches for.
        is_open = not (self.public or self.host_has_tls or request.scope["scheme"] == "https")
        if is_open and HOST.fullmatch(host):
            is_https = request.headers.get("x-forwarded-proto") == "https"
            return f"https://{host}" if is_https else direct
        known = urlsplit(self.address)
        return f"{known.scheme}://{known.netloc}"

    def _is_direct(self, request: HTTPConnection) -> bool:
        """Return whether a page has been opened at the gateway's own port, and not at a proxy's."""
        return request.headers["origin"] in self.own_origins
