"""Running the gateway in this process: its port, its certificate and the page's addresses."""

import socket
from collections.abc import AsyncIterable, Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import msgspec
import trio

from nlk_client.connection.address import Address
from nlk_client.connection.bridge import PageAddress
from nlk_client.errors import ClientError
from nlk_net.io.listeners import (
    CannotListen,
    for_friends,
    for_owner,
    interface_addresses,
    listening,
    raise_file_limit,
)

if TYPE_CHECKING:
    from nlk_net.io.certificate import Certificate


class CannotServe(ClientError):
    """The gateway cannot start. The message says why, and what to do."""


class GatewayConfig(msgspec.Struct, kw_only=True):
    host: str  # The visitors play at the host with this address.
    key: str | None  # With a key, the gateway can tell the host each visitor's address.
    secret: bytes  # The visitors' cookies are encrypted with it.
    bind: str | None
    port: int
    url: str | None  # If a proxy stands in front of the page, its public address is given.
    proxies: frozenset[str]
    tls_cert: str  # An empty path means plain HTTP.
    tls_key: str  # The path is empty if the key is in the certificate's file.
    tunnel_port: int | None = None  # A tunnel leads to this port on loopback, and 0 picks one.


class Started(msgspec.Struct, tag=True):
    port: int
    addresses: list[str]  # The page's URLs are those for friends, or else the one for this machine.
    tunnel_port: int | None = None


async def serve(
    config: GatewayConfig,
    started: Callable[[Started], None],
    tunnel_addresses: AsyncIterable[str] | None = None,
) -> NoReturn:
    """Serve the page until cancelled, calling `started` once the port is open.

    `tunnel_addresses` gives the page's address through the tunnel, each time that it changes.
    Raises `CannotServe`.
    """
    # These modules are slow to import, and a host that only starts a gateway as its child needs
    # none of them.
    from nlk_client.web import server
    from nlk_client.web.connection_limits import MAX_CONNECTIONS
    from nlk_client.web.garbage import collect_garbage_on_growth
    from nlk_client.web.site import Site

    raise_file_limit(2 * MAX_CONNECTIONS)
    certificate = _load_certificate(config)
    try:
        with ExitStack() as ports:
            listeners = ports.enter_context(listening(config.bind, config.port, "--web-port"))
            addresses = [config.url] if config.url else _page_addresses(listeners, certificate)
            host = Address.parse(config.host)
            site = Site(
                secret=config.secret,
                address=addresses[0],
                public=bool(config.url),
                proxies=config.proxies,
                port=listeners[0].getsockname()[1],
                own_origins=_own_origins(listeners, certificate),
                host_has_tls=host.tls,
            )
            news = Started(site.port, addresses)
            tunnel = None
            if config.tunnel_port is not None and tunnel_addresses:
                on_loopback = ports.enter_context(listening("127.0.0.1", config.tunnel_port))
                tunnel = server.TunnelEnd(on_loopback, tunnel_addresses)
                news.tunnel_port = on_loopback[0].getsockname()[1]
            started(news)
            tls = certificate.context if certificate else None
            async with trio.open_nursery() as nursery:
                nursery.start_soon(collect_garbage_on_growth)
                await server.serve(listeners, tls, site, host, config.key, tunnel)
            raise AssertionError("Serving ends only by being cancelled.")
    except CannotListen as error:
        raise CannotServe(str(error)) from None


def _load_certificate(config: GatewayConfig) -> "Certificate | None":
    if not config.tls_cert:
        return None
    # The cryptography package is slow to import.
    from nlk_net.io.certificate import BadCertificate, load_certificate

    try:
        return load_certificate(Path(config.tls_cert), Path(config.tls_key or config.tls_cert))
    except BadCertificate as error:
        raise CannotServe(str(error)) from None


def _page_addresses(
    listeners: Sequence[socket.socket], certificate: "Certificate | None"
) -> list[str]:
    bound = [listener.getsockname()[0] for listener in listeners]
    port = listeners[0].getsockname()[1]
    if certificate and certificate.names:
        hosts = certificate.names[:1]
    else:
        hosts = for_friends(bound, interface_addresses())
    if not hosts:
        hosts = [for_owner(bound)]
    scheme = "https" if certificate else "http"
    return [f"{scheme}://{Address(host, port)}/" for host in hosts]


def _own_origins(
    listeners: Sequence[socket.socket], certificate: "Certificate | None"
) -> frozenset[str]:
    """Return each origin that surely leads to these listeners."""
    bound = [listener.getsockname()[0] for listener in listeners]
    port = listeners[0].getsockname()[1]
    names = ["localhost", "127.0.0.1", "::1", *bound, *interface_addresses()]
    if certificate:
        names += certificate.names
    scheme = "https" if certificate else "http"
    return frozenset(PageAddress(scheme, name, port).origin for name in names)
