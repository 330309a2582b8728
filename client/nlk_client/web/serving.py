"""Running the gateway in this process: its port, its certificate and the page's addresses."""

import socket
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import msgspec
import trio

from nlk_client.connection.address import Address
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


class Started(msgspec.Struct, tag=True):
    port: int
    addresses: list[str]  # The page's URLs are those for friends, or else the one for this machine.


async def serve(config: GatewayConfig, started: Callable[[Started], None]) -> NoReturn:
    """Serve the page until cancelled, calling `started` once the port is open.

    Raises `CannotServe`.
    """
    # These modules are slow to import, and a host that only starts a gateway as its child needs
    # none of them.
    from nlk_client.web import server
    from nlk_client.web.app import Site
    from nlk_client.web.connection_limits import MAX_CONNECTIONS
    from nlk_client.web.garbage import collect_garbage_on_growth

    raise_file_limit(2 * MAX_CONNECTIONS)
    certificate = _load_certificate(config)
    try:
        with listening(config.bind, config.port, "--web-port") as listeners:
            addresses = [config.url] if config.url else _page_addresses(listeners, certificate)
            site = Site(
                secret=config.secret,
                address=addresses[0],
                public=bool(config.url),
                proxies=config.proxies,
                port=listeners[0].getsockname()[1],
            )
            started(Started(site.port, addresses))
            tls = certificate.context if certificate else None
            host = Address.parse(config.host)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(collect_garbage_on_growth)
                await server.serve(listeners, tls, site, host, config.key)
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
