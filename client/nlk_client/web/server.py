"""HTTP on the gateway's listeners.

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
MAX_CONNECTIONS_PER_ADDRESS = 256  # a browser opens six to load the page
_SEND_BUFFER_BYTES = 64 * 1024
_UNREAD_MILLISECONDS = 30_000


async def serve(
    listeners: Sequence[socket.socket],
    tls: ssl.SSLContext | None,
    site: Site,
    host: Endpoint,
    key: str | None,
) -> NoReturn:
    config, context, by_source = _config(), WorkerContext(None), Counter[str]()

    async def handle(stream: trio.SocketStream) -> None:
        try:
            address = stream.socket.getpeername()[0]
        except OSError:
            return
        source = LOOPBACK if address in site.proxies else visitor_source(address)
        full = source != LOOPBACK and by_source[source] >= MAX_CONNECTIONS_PER_ADDRESS
        if full or by_source.total() >= MAX_CONNECTIONS:
            return
        by_source[source] += 1
        try:
            _bound_unread(stream)
            outer: Any = (
                trio.SSLStream(stream, tls, server_side=True, https_compatible=True)
                if tls
                else stream
            )
            await TCPServer(app, config, context, {}, outer)
        except Exception as error:
            log.debug("A connection failed.", exc_info=error)
        finally:
            by_source[source] -= 1
            if not by_source[source]:
                del by_source[source]

    async with trio.open_nursery() as visits:
        routes: Any = Routes(Gateway(host, key, visits), site).app()
        app = ASGIWrapper(routes)
        await trio.serve_listeners(
            handle, [trio.SocketListener(trio.socket.from_stdlib_socket(s)) for s in listeners]
        )
    raise AssertionError


def _config() -> Config:
    config = Config()
    config.errorlog = log
    config.include_server_header = False
    config.websocket_max_message_size = MAX_BYTES
    config.ssl_handshake_timeout = config.keep_alive_timeout = 10
    config.read_timeout = 30
    config.h2_max_concurrent_streams = 8
    return config


def _bound_unread(stream: trio.SocketStream) -> None:
    """Hypercorn cannot be made to give up a send, so the system must, where it can."""
    with suppress(OSError):
        stream.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        if option := getattr(socket, "TCP_USER_TIMEOUT", None):
            stream.setsockopt(socket.IPPROTO_TCP, option, _UNREAD_MILLISECONDS)
