"""Serving HTTP on the gateway's listeners.

Hypercorn speaks it. The connections are accepted here, because its own loop neither limits them nor
survives an exception in one.
"""

import logging
import socket
import ssl
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext

from nlk_client.connection.address import Endpoint
from nlk_client.web.app import Routes, Site
from nlk_client.web.gateway import MAX_VISITS, Gateway
from nlk_client.web.messages import MAX_BYTES
from nlk_net.sharing import LOOPBACK, visitor_source

log = logging.getLogger(__name__)

MAX_CONNECTIONS = 4 * MAX_VISITS
MAX_CONNECTIONS_PER_ADDRESS = 256  # A browser opens six to load the page.
_SEND_BUFFER_BYTES = 64 * 1024
_UNREAD_MILLISECONDS = 30_000


async def serve(
    listeners: Sequence[socket.socket],
    tls: ssl.SSLContext | None,
    site: Site,
    host: Endpoint,
    key: str | None,
) -> NoReturn:
    """Serve the page, and seat its visitors at `host`. `key` is the host's key for gateways."""
    async with trio.open_nursery() as visits:
        routes = Routes(Gateway(host, key, visits), site)
        connections = _Connections(routes.app(), tls, site.proxies)
        trio_listeners = [
            trio.SocketListener(trio.socket.from_stdlib_socket(listener)) for listener in listeners
        ]
        await trio.serve_listeners(connections.handle, trio_listeners)
    raise AssertionError("Serving ends only by being cancelled.")


class _Connections:
    """It hands each connection to Hypercorn, unless there are too many."""

    def __init__(self, app: Any, tls: ssl.SSLContext | None, proxies: frozenset[str]) -> None:
        self._app = ASGIWrapper(app)
        self._tls = tls
        self._proxies = proxies
        self._config = _config()
        self._context = WorkerContext(None)
        self._by_source: Counter[str] = Counter()

    async def handle(self, stream: trio.SocketStream) -> None:
        try:
            address = stream.socket.getpeername()[0]
        except OSError:  # The peer has gone already.
            return
        # A proxy carries many visitors, so, like this machine, it has no limit of its own.
        source = LOOPBACK if address in self._proxies else visitor_source(address)
        if not self._has_room_for(source):
            return
        self._by_source[source] += 1
        try:
            await self._speak_http(stream)
        except Exception as error:
            log.debug("A connection failed.", exc_info=error)
        finally:
            self._by_source[source] -= 1
            if self._by_source[source] == 0:
                del self._by_source[source]

    def _has_room_for(self, source: str) -> bool:
        if self._by_source.total() >= MAX_CONNECTIONS:
            return False
        return source == LOOPBACK or self._by_source[source] < MAX_CONNECTIONS_PER_ADDRESS

    async def _speak_http(self, tcp: trio.SocketStream) -> None:
        _limit_unread_bytes(tcp)
        stream: Any = tcp
        if self._tls:
            stream = trio.SSLStream(tcp, self._tls, server_side=True, https_compatible=True)
        await TCPServer(self._app, self._config, self._context, {}, stream)


def _config() -> Config:
    config = Config()
    config.errorlog = log
    config.include_server_header = False
    config.websocket_max_message_size = MAX_BYTES
    config.ssl_handshake_timeout = 10
    config.keep_alive_timeout = 10
    config.read_timeout = 30
    config.h2_max_concurrent_streams = 8
    return config


def _limit_unread_bytes(stream: trio.SocketStream) -> None:
    """Have the system drop a peer that stops reading, where it can.

    Hypercorn cannot be made to give up a send.
    """
    with suppress(OSError):
        stream.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        if option := getattr(socket, "TCP_USER_TIMEOUT", None):
            stream.setsockopt(socket.IPPROTO_TCP, option, _UNREAD_MILLISECONDS)
