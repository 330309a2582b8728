"""One scenario: a host, a relay, and the client's process."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

import trio

from nlk_lab.check.observer import Observer
from nlk_lab.check.relay import Relay
from nlk_lab.check.scenarios import Scenario
from nlk_lab.processes import APART, LOOPBACK, CannotRun, client_environment, exit_text, kill_group
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings

# On top of the patience. A program that has connected once is only waiting for a core.
_START_SECONDS = 3
_CROWDED_START_SECONDS = 25
_LAST_WORDS_SECONDS = 0.5
_POLL_SECONDS = 0.05
_OUTPUT_BYTES = 4000


@dataclass(frozen=True)
class Outcome:
    scenario: Scenario
    problem: str  # none if it passed
    frames: Sequence[str]
    output: str


async def try_client(command: Sequence[str], observer: Observer, patience: float) -> Outcome:
    """Raises `CannotRun`."""
    scenario, output = observer.scenario, bytearray()
    players = scenario.players
    bots = 0 if scenario.sits_first else players - 1
    settings = Settings(players=players, bots=bots, rules=scenario.rules, seed=scenario.name)

    async def relay(client: trio.SocketStream) -> None:
        await Relay(client, await InProcess(host).open(), observer).run()

    async with open_host(settings) as host, trio.open_nursery() as nursery:
        listeners = await trio.open_tcp_listeners(0, host=LOOPBACK)
        nursery.start_soon(trio.serve_listeners, relay, listeners)
        process = await _start(command, listeners[0].socket.getsockname()[1])
        assert process.stdout
        try:
            nursery.start_soon(_keep_tail, process.stdout, output)
            problem = await _judge(process, observer, patience)
        finally:
            kill_group(process.pid)
            nursery.cancel_scope.cancel()
            with trio.CancelScope(shield=True):
                await process.wait()
    return Outcome(scenario, problem, list(observer.frames), output.decode(errors="replace"))


async def _start(command: Sequence[str], port: int) -> trio.Process:
    environment = client_environment(port)
    environment["PYTHONUNBUFFERED"] = os.environ.get("PYTHONUNBUFFERED", "1")
    try:
        return await trio.lowlevel.open_process(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            **APART,
        )
    except OSError as error:
        raise CannotRun(f"Cannot run {command[0]}: {error.strerror}.") from None


async def _judge(process: trio.Process, observer: Observer, patience: float) -> str:
    while not observer.over.is_set():
        status = process.poll()
        with trio.move_on_after(_POLL_SECONDS if status is None else _LAST_WORDS_SECONDS):
            await observer.over.wait()
        limit = patience
        if not observer.has_connected:
            limit += _CROWDED_START_SECONDS if observer.any_connected.is_set() else _START_SECONDS
        if status is not None:
            observer.fail(f"It {exit_text(status)} when it should {observer.owes}.")
        elif trio.current_time() > observer.owes_since + limit:
            observer.fail(f"It did not {observer.owes} within {limit:g} seconds.")
    with trio.move_on_after(_LAST_WORDS_SECONDS):
        if await process.wait() and not observer.problem:
            return f"It {exit_text(process.poll() or 0)} at the end of the game."
    return observer.problem


async def _keep_tail(stream: trio.abc.ReceiveStream, output: bytearray) -> None:
    async with stream:
        async for data in stream:
            output += data
            del output[:-_OUTPUT_BYTES]
