"""Running the gateway as the host's child process, so that its visitors slow down no table."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import msgspec
import trio

from nlk_client.web.serving import CannotServe, GatewayConfig, Started, serve
from nlk_net.text import harmless

_COMMAND = [sys.executable, "-P", "-m", __name__]
_RESTART_SECONDS = 1


class Failed(msgspec.Struct, tag=True):
    problem: str


@asynccontextmanager
async def child_gateway(config: GatewayConfig, log: logging.Logger) -> AsyncIterator[list[str]]:
    """Yields its addresses. If it dies, it is started again."""

    def report_restart(news: Started | Failed) -> None:
        log.warning(news.problem if isinstance(news, Failed) else "It is back.")

    async def supervise(task_status: trio.TaskStatus[Started | Failed]) -> None:
        await _run_child(config, log, task_status.started)
        while True:
            log.warning("The web gateway stopped, and is started again.")
            await trio.sleep(_RESTART_SECONDS)
            await _run_child(config, log, report_restart)

    async with trio.open_nursery() as nursery:
        started = await nursery.start(supervise)
        if isinstance(started, Failed):
            raise CannotServe(started.problem)
        config.port = started.port
        yield started.addresses
        nursery.cancel_scope.cancel()


async def _run_child(
    config: GatewayConfig, log: logging.Logger, report: Callable[[Started | Failed], object]
) -> None:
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
                    report(msgspec.json.decode(line, type=Started | Failed))
                else:
                    log.warning("Gateway: %s", harmless(line.decode(errors="replace").rstrip()))
        if not reported:
            report(Failed("The web gateway could not start. Is nlk installed whole?"))
    finally:
        child.kill()
        with trio.CancelScope(shield=True):
            await child.wait()
            await child.stdin.aclose()
            await child.stdout.aclose()


def _main() -> None:
    def report(started: Started | Failed) -> None:
        os.write(sys.stdout.fileno(), msgspec.json.encode(started) + b"\n")

    def end_with_host() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the host gets it too, and ends this
    config = msgspec.json.decode(sys.stdin.buffer.readline(), type=GatewayConfig)
    threading.Thread(target=end_with_host, daemon=True).start()
    try:
        trio.run(serve, config, report)
    except CannotServe as error:
        report(Failed(str(error)))


if __name__ == "__main__":
    _main()
