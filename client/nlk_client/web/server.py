"""Accepting the gateway's connections, within limits on their number."""

import logging
import socket
import ssl
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NoReturn

import trio

from nlk_client.connection.address import Endpoint
from nlk_client.web.app import Routes, Site
from nlk_client.web.connection_limits import Connection, ConnectionLimits
from nlk_client.web.gateway import Gateway
from nlk_client.web.http_connection import HttpConnection
from nlk_client.web.shares import Shares
from nlk_net.io.lean_stream import LeanStream
from nlk_net.sharing import LOOPBACK, visitor_source

log = logging.getLogger(__name__)

# With a larger buffer, a slow page would be sent many old views before the current one.
_SEND_BUFFER_BYTES = 64 * 1024


async def serve(
    listeners: Sequence[socket.socket],
    tls: ssl.SSLContext | None,
    site: Site,
    host: Endpoint,
    key: str | None,
) -> NoReturn:
    """Serve the page, and seat its visitors at `host`. `key` is the host's key for gateways."""
    async with trio.open_nursery() as visits:
        gateway = Gateway(host, key, visits)
        connections = _Connections(Routes(gateway, site), gateway.shares, tls, site.proxies)
        trio_listeners = [
            trio.SocketListener(trio.socket.from_stdlib_socket(listener)) for listener in listeners
        ]
        with gateway.shares.timing():
            await trio.serve_listeners(connections.handle, trio_listeners)
    raise AssertionError("Serving ends only by being cancelled.")


class _Connections:
    """It serves each connection, unless there are too many."""

    def __init__(
        self, routes: Routes, shares: Shares, tls: ssl.SSLContext | None, proxies: frozenset[str]
    ) -> None:
        self._app = routes.app()
        self._on_socket = routes.socket
        self._shares = shares
        self._tls = tls
        self._proxies = proxies
        self._limits = ConnectionLimits()

    async def handle(self, stream: trio.SocketStream) -> None:
        try:
            address, port, *_ = stream.socket.getpeername()
        except OSError:  # The peer has gone already.
            return
        # A proxy carries many visitors, so, like this machine, it has no limit of its own.
        source = LOOPBACK if address in self._proxies else visitor_source(address)
        if not self._limits.make_room(source):
            return
        self._shares.of_address(source).use()
        try:
            with self._limits.counting(source) as connection:
                await self._speak_http(stream, (address, port), connection)
        except Exception as error:  # The bug is ours, and it costs only this connection.
            log.error("A connection failed.", exc_info=error)

    async def _speak_http(
        self, tcp: trio.SocketStream, peer: tuple[str, int], connection: Connection
    ) -> None:
        with suppress(OSError):
            tcp.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        on_socket = partial(self._on_socket, on_accept=partial(self._limits.protect, connection))
        async with LeanStream(tcp) as plain:
            stream: trio.abc.Stream = plain
            if self._tls:
                stream = trio.SSLStream(plain, self._tls, server_side=True, https_compatible=True)
            await HttpConnection(stream, peer, self._app, on_socket).serve()
