"""Accepting the gateway's connections, within limits on their number."""

import logging
import socket
import ssl
from collections.abc import AsyncIterable, AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

import trio
from starlette.requests import HTTPConnection
from starlette.types import Scope

from nlk_client.connection.address import Endpoint
from nlk_client.web.app import Routes
from nlk_client.web.connection_limits import Connection, ConnectionLimits
from nlk_client.web.gateway import Gateway
from nlk_client.web.http_connection import HttpConnection
from nlk_client.web.shares import Shares, wait_for_share
from nlk_client.web.site import THROUGH_TUNNEL, Site
from nlk_net.io.lean_stream import LeanStream
from nlk_net.sharing import LOOPBACK, visitor_source

log = logging.getLogger(__name__)

# With a larger buffer, a slow page would be sent many old views before the current one.
_SEND_BUFFER_BYTES = 64 * 1024


@dataclass(frozen=True)
class TunnelEnd:
    """The port that a tunnel leads to, and the page's address each time that it changes."""

    listeners: Sequence[socket.socket]
    addresses: AsyncIterable[str]  # An empty one says that the tunnel has died.


async def serve(
    listeners: Sequence[socket.socket],
    tls: ssl.SSLContext | None,
    site: Site,
    host: Endpoint,
    key: str | None,
    tunnel: TunnelEnd | None = None,
) -> NoReturn:
    """Serve the page, and seat its visitors at `host`. `key` is the host's key for gateways."""
    async with trio.open_nursery() as nursery:
        gateway = Gateway(host, key, nursery)
        connections = _Connections(Routes(gateway, site), gateway.shares, tls, site)
        with gateway.shares.timing():
            if tunnel:
                through_tunnel = partial(connections.handle, through_tunnel=True)
                nursery.start_soon(
                    trio.serve_listeners, through_tunnel, _for_trio(tunnel.listeners)
                )
                nursery.start_soon(_follow_tunnel, tunnel, site, gateway)
            await trio.serve_listeners(connections.handle, _for_trio(listeners))
    raise AssertionError("Serving ends only by being cancelled.")


def _for_trio(listeners: Sequence[socket.socket]) -> list[trio.SocketListener]:
    return [trio.SocketListener(trio.socket.from_stdlib_socket(each)) for each in listeners]


async def _follow_tunnel(tunnel: TunnelEnd, site: Site, gateway: Gateway) -> None:
    async for address in tunnel.addresses:
        before, site.tunnel_address = site.tunnel_address, address
        gateway.follow_tunnel(before, address)


class _Connections:
    """It serves each connection, unless there are too many."""

    def __init__(
        self, routes: Routes, shares: Shares, tls: ssl.SSLContext | None, site: Site
    ) -> None:
        self._app = routes.app()
        self._on_socket = routes.socket
        self._shares = shares
        self._tls = tls
        self._site = site
        self._limits = ConnectionLimits()

    async def handle(self, stream: trio.SocketStream, *, through_tunnel: bool = False) -> None:
        try:
            address, port, *_ = stream.socket.getpeername()
        except OSError:  # The peer has gone already.
            return
        # A proxy carries many visitors, so, like this machine, it has no limit of its own.
        source = LOOPBACK if address in self._site.proxies else visitor_source(address)
        if not self._limits.make_room(source):
            return
        self._shares.of_address(source).use()
        try:
            with self._limits.counting(source) as connection:
                await self._speak_http(stream, (address, port), connection, through_tunnel)
        except Exception as error:  # The bug is ours, and it costs only this connection.
            log.error("A connection failed.", exc_info=error)

    async def _speak_http(
        self,
        tcp: trio.SocketStream,
        peer: tuple[str, int],
        connection: Connection,
        through_tunnel: bool,
    ) -> None:
        with suppress(OSError):
            tcp.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        on_socket = partial(self._on_socket, on_accept=partial(self._limits.protect, connection))
        async with LeanStream(tcp) as plain:
            stream: trio.abc.Stream = plain
            if self._tls and not through_tunnel:
                stream = trio.SSLStream(plain, self._tls, server_side=True, https_compatible=True)
            around = partial(self._for_visitor, connection, through_tunnel)
            await HttpConnection(stream, peer, self._app, on_socket, around).serve()

    @asynccontextmanager
    async def _for_visitor(
        self, connection: Connection, through_tunnel: bool, scope: Scope
    ) -> AsyncIterator[None]:
        """Serve a request as its visitor's. One connection of a proxy carries those of many."""
        scope[THROUGH_TUNNEL] = through_tunnel
        address = self._site.visitor_address(HTTPConnection(scope))
        scope["client"] = (address, 0)
        # A proxy may pass on its sub-path, or take it off.
        if scope["path"].startswith(self._site.path):
            scope["path"] = "/" + scope["path"].removeprefix(self._site.path)
        self._shares.of_address(visitor_source(address)).use()
        await wait_for_share()
        yield
        self._shares.of_address(connection.source).use()
