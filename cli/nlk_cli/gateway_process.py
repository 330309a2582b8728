"""The gateway as a process: `nlk web` itself, or the host's child, so as to slow no table."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NoReturn

import click
import msgspec
import trio

from nlk_cli.running import run
from nlk_client.connection.address import Address
from nlk_client.text.qr_code import qr_lines
from nlk_net.io.listeners import (
    CannotListen,
    for_friends,
    for_owner,
    interface_addresses,
    listening,
    raise_file_limit,
)
from nlk_net.text import harmless

log = logging.getLogger("nlk_server.gateway")

_COMMAND = [sys.executable, "-P", "-m", __name__]
_RESTART_SECONDS = 1


class GatewayConfig(msgspec.Struct, kw_only=True):
    host: str
    key: str | None
    secret: bytes
    bind: str | None
    port: int
    url: str | None
    proxies: frozenset[str]
    tls_cert: str  # a path, or empty
    tls_key: str


class Started(msgspec.Struct):
    port: int = 0
    addresses: list[str] = []  # for friends, or else for this machine
    problem: str = ""


async def serve(config: GatewayConfig, started: Callable[[Started], None]) -> NoReturn:
    from nlk_client.web import server  # slow to import
    from nlk_client.web.app import Site
    from nlk_net.io.certificate import BadCertificate, load_certificate

    raise_file_limit(2 * server.MAX_CONNECTIONS)
    try:
        certificate = None
        if config.tls_cert:
            key = config.tls_key or config.tls_cert
            certificate = load_certificate(Path(config.tls_cert), Path(key))
        with listening(config.bind, config.port, "--web-port") as listeners:
            bound, port = [s.getsockname()[0] for s in listeners], listeners[0].getsockname()[1]
            names = certificate.names[:1] if certificate else []
            hosts = names or for_friends(bound, interface_addresses()) or [for_owner(bound)]
            scheme = "https" if certificate else "http"
            found = [f"{scheme}://{Address(host, port)}/" for host in hosts]
            addresses = [config.url] if config.url else found
            site = Site(
                secret=config.secret,
                address=addresses[0],
                public=bool(config.url),
                proxies=config.proxies,
            )
            started(Started(port, addresses))
            tls = certificate.context if certificate else None
            await server.serve(listeners, tls, site, Address.parse(config.host), config.key)
    except (CannotListen, BadCertificate) as error:
        raise click.ClickException(str(error)) from None


def web_invitation(addresses: list[str], *, with_code: bool = True) -> list[str]:
    lines = ["Friends with a phone or a browser open:", *(f"    {each}" for each in addresses)]
    if not (with_code and sys.stdout):
        return lines
    with suppress(UnicodeEncodeError):
        "█▀▄".encode(sys.stdout.encoding)
        coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        for line in qr_lines(addresses[0]):
            lines.append(
                "    " + (click.style(line, "bright_white", "black") if coloured else line)
            )
    return lines


@asynccontextmanager
async def child_gateway(config: GatewayConfig) -> AsyncIterator[list[str]]:
    """Yields its addresses. If it dies, it is started again."""

    async def supervise(task_status: trio.TaskStatus[Started]) -> None:
        await _run_child(config, task_status.started)
        while True:
            log.warning("The web gateway stopped, and is started again.")
            await trio.sleep(_RESTART_SECONDS)
            await _run_child(config, lambda again: log.warning(again.problem or "It is back."))

    async with trio.open_nursery() as nursery:
        started = await nursery.start(supervise)
        assert isinstance(started, Started)
        if started.problem:
            raise click.ClickException(started.problem)
        config.port = started.port
        yield started.addresses
        nursery.cancel_scope.cancel()


async def _run_child(config: GatewayConfig, report: Callable[[Started], object]) -> None:
    """Its settings go through a pipe, where other users cannot read the key."""
    pipe, output, reported = subprocess.PIPE, b"", False
    child = await trio.lowlevel.open_process(
        _COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
    )
    assert child.stdin
    assert child.stdout
    try:
        with suppress(trio.BrokenResourceError):
            await child.stdin.send_all(msgspec.json.encode(config) + b"\n")
        async for data in child.stdout:
            *lines, output = (output + data).split(b"\n")
            for line in lines:
                if line.startswith(b"{") and not reported:
                    reported = True
                    report(msgspec.json.decode(line, type=Started))
                else:
                    log.warning("Gateway: %s", harmless(line.decode(errors="replace").rstrip()))
        if not reported:
            report(Started(problem="The web gateway could not start. Is nlk installed whole?"))
    finally:
        child.kill()
        with trio.CancelScope(shield=True):
            await child.wait()
            await child.stdin.aclose()
            await child.stdout.aclose()


def _main() -> None:
    def report(started: Started) -> None:
        os.write(sys.stdout.fileno(), msgspec.json.encode(started) + b"\n")

    def end_with_host() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the host gets it too, and ends this
    config = msgspec.json.decode(sys.stdin.buffer.readline(), type=GatewayConfig)
    threading.Thread(target=end_with_host, daemon=True).start()
    try:
        run(lambda: serve(config, report))
    except click.ClickException as error:
        report(Started(problem=error.message))


if __name__ == "__main__":
    _main()
