"""Running the gateway as the host's child process, so that its visitors slow down no table.

The host sends the settings as the first message, where other users cannot read the key as they
could on a command line. The gateway answers with `Started` or `Failed`. After that its event loop
sends an empty message every few seconds. If it dies, or those messages stop, it is replaced. Each
later message from the host is the page's address through the tunnel, or is empty if that has died.
"""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import msgspec
import trio

from nlk_client.web.serving import CannotServe, GatewayConfig, Started, serve
from nlk_net.io.processes.asynchronous import Child
from nlk_net.io.processes.messages import ChildFailed, Parent
from nlk_net.io.processes.tree import python_command
from nlk_net.text import harmless

_START_SECONDS = 120
_HEARTBEAT_SECONDS = 2
_SILENCE_SECONDS = 30
_RESTART_SECONDS = 1


class Failed(msgspec.Struct, tag=True):
    problem: str


@dataclass
class GatewayState:
    """How the gateway is, for `nlk admin status`, and what it is to know of a tunnel."""

    pid: int | None = None  # It is None while no gateway serves.
    heard_at: float = 0  # The latest heartbeat came then, by trio's clock.
    restarts: int = 0
    trouble: str | None = None  # The latest start failed for this reason.
    port: int = 0  # The page is served there.
    tunnel_port: int | None = None  # The gateway listens there for the tunnel.
    tunnel_address: str = ""
    tunnel_changed: trio.Event = field(default_factory=trio.Event)

    def set_tunnel_address(self, address: str) -> None:
        self.tunnel_address = address
        self.tunnel_changed.set()


@asynccontextmanager
async def child_gateway(
    config: GatewayConfig, log: logging.Logger, state: GatewayState | None = None
) -> AsyncIterator[list[str]]:
    """Keep a gateway running during the block, and yield the page's addresses.

    `state` is kept up to date. Raises `CannotServe` if the first gateway cannot start.
    """
    state = state or GatewayState()

    def report_restart(news: Started | Failed) -> None:
        if isinstance(news, Failed):
            state.trouble = news.problem
        else:
            state.trouble = None
            state.restarts += 1
        log.warning(state.trouble or "It is back.")

    async def supervise(task_status: trio.TaskStatus[Started | Failed]) -> None:
        await _run_once(config, log, state, task_status.started)
        while True:
            await trio.sleep(_RESTART_SECONDS)
            await _run_once(config, log, state, report_restart)

    async with trio.open_nursery() as nursery:
        news = await nursery.start(supervise)
        if isinstance(news, Failed):
            raise CannotServe(news.problem)
        # If the system picked the port, a replacement must take the same one.
        config = msgspec.structs.replace(config, port=news.port, tunnel_port=news.tunnel_port)
        state.port, state.tunnel_port = news.port, news.tunnel_port
        yield news.addresses
        nursery.cancel_scope.cancel()


async def _run_once(
    config: GatewayConfig,
    log: logging.Logger,
    state: GatewayState,
    report: Callable[[Started | Failed], None],
) -> None:
    """Start a gateway, report how that went, and return when it has ended."""
    try:
        child = await Child.start(python_command(__name__), keep_errors=True)
    except OSError as error:
        report(Failed(f"The web gateway could not start: {error.strerror}."))
        return
    async with trio.open_nursery() as nursery, child:
        nursery.start_soon(_log_output, child, log)
        news = await _start_serving(child, config)
        report(news)
        if isinstance(news, Failed):
            return
        state.pid = child.pid
        telling = trio.CancelScope()
        if news.tunnel_port is not None:
            nursery.start_soon(_tell_of_tunnel, child, state, telling)
        try:
            while True:
                state.heard_at = trio.current_time()
                await child.receive(_SILENCE_SECONDS)
        except ChildFailed as failure:
            state.pid = None
            telling.cancel()
            log.warning("The web gateway %s, and is started again.", failure)


async def _tell_of_tunnel(child: Child, state: GatewayState, scope: trio.CancelScope) -> None:
    with scope:
        while True:
            state.tunnel_changed = trio.Event()
            await child.send(state.tunnel_address.encode())
            await state.tunnel_changed.wait()


async def _start_serving(child: Child, config: GatewayConfig) -> Started | Failed:
    try:
        answer = await child.ask(msgspec.json.encode(config), _START_SECONDS)
    except ChildFailed:
        return Failed("The web gateway could not start. Is nlk installed whole?")
    news: Started | Failed = msgspec.json.decode(answer, type=Started | Failed)
    return news


async def _log_output(child: Child, log: logging.Logger) -> None:
    unfinished = b""
    while data := await child.read_output():
        *lines, unfinished = (unfinished + data).split(b"\n")
        for line in lines:
            log.warning("Gateway: %s", harmless(line.decode(errors="replace").rstrip()))


async def _serve_as_child(parent: Parent) -> None:
    async def send_heartbeats() -> None:
        while True:
            await trio.sleep(_HEARTBEAT_SECONDS)
            parent.send(b"")

    def report(started: Started) -> None:
        parent.send(msgspec.json.encode(started))
        nursery.start_soon(send_heartbeats)

    async def tunnel_addresses() -> AsyncIterator[str]:
        while True:
            message = await trio.to_thread.run_sync(parent.receive, abandon_on_cancel=True)
            yield message.decode()

    config = msgspec.json.decode(parent.receive(), type=GatewayConfig)
    async with trio.open_nursery() as nursery:
        try:
            await serve(config, report, tunnel_addresses())
        except CannotServe as error:
            parent.send(msgspec.json.encode(Failed(str(error))))
            nursery.cancel_scope.cancel()


if __name__ == "__main__":
    trio.run(_serve_as_child, Parent())
