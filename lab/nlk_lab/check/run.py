"""Running the scenarios, each with a host, a relay and a process of its own, and reporting."""

import os
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import trio

from nlk_lab.check.observer import Observer
from nlk_lab.check.relay import Relay
from nlk_lab.check.scenarios import Scenario
from nlk_lab.processes import LOOPBACK, CannotRun, client_environment
from nlk_net.io.processes.asynchronous import Process
from nlk_net.io.processes.messages import exit_text
from nlk_net.text import harmless
from nlk_server.host import InProcess, open_host
from nlk_server.settings import Settings

_HEAD_START_SECONDS = 1.5
_FIRST_OUTPUT_LINES = 30
_OUTPUT_LINES = 3
# Added to the patience. The longer one is for a program that has connected in another scenario.
_START_SECONDS = 3
_CROWDED_START_SECONDS = 25
_EXIT_SECONDS = 0.5
_POLL_SECONDS = 0.05
_OUTPUT_BYTES = 4000


@dataclass(frozen=True)
class Outcome:
    scenario: Scenario
    problem: str  # none if it passed
    frames: Sequence[str]
    output: str


async def check_client(
    command: Sequence[str], scenarios: list[Scenario], patience: float, show: Callable[[str], None]
) -> bool:
    """Whether it passed all that is required. Raises `CannotRun`."""
    outcomes: dict[str, Outcome] = {}
    unreported, output_lines = list(scenarios), _FIRST_OUTPUT_LINES
    any_connected = trio.Event()

    async def run(scenario: Scenario) -> None:
        nonlocal output_lines
        observer = Observer(scenario, any_connected)
        if scenario is not scenarios[0]:
            with trio.move_on_after(_HEAD_START_SECONDS):
                await any_connected.wait()
        outcomes[scenario.name] = await try_client(command, observer, patience)
        while unreported and unreported[0].name in outcomes:
            outcome = outcomes[unreported.pop(0).name]
            lines = _report(outcome, outcomes[scenarios[0].name], output_lines)
            show("\n".join(map(harmless, lines)))
            if outcome.problem:
                output_lines = _OUTPUT_LINES

    async with trio.open_nursery() as nursery:
        for scenario in scenarios:
            nursery.start_soon(run, scenario)
    required = [outcomes[scenario.name] for scenario in scenarios if not scenario.resumes]
    failed = [outcome.scenario.name for outcome in required if outcome.problem]
    if failed:
        show(f"\nThe client failed {len(failed)} of {len(required)} required scenarios.")
        show(f'Start with the first. `nlk check --only "{failed[0]}" -- ...` runs it alone.')
    elif required:
        show(f"\nThe client passed {len(required)} of {len(required)} required scenarios.")
    return not failed


def _report(outcome: Outcome, first: Outcome, output_lines: int) -> list[str]:
    scenario = outcome.scenario
    name = scenario.name + " (optional)" * scenario.resumes
    if not outcome.problem:
        return [f"ok    {name}"]
    heading = f"{'no  ' if scenario.resumes else 'FAIL'}  {name}"
    if outcome is not first and outcome.problem == first.problem:
        return [f"{heading}, just as {first.scenario.name}"]
    details = [*textwrap.wrap(outcome.problem, 90)]
    if outcome.frames:
        details += ["Last frames (> the client, < the host):", *_indented(outcome.frames)]
    if output := outcome.output.strip().splitlines()[-output_lines:]:
        details += ["It printed:", *_indented(output)]
    details += textwrap.wrap(f"Advice: {scenario.advice}", 90)
    return [heading, *_indented(details, 6)]


def _indented(lines: Sequence[str], spaces: int = 2) -> list[str]:
    return [" " * spaces + line for line in lines]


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
        async with await _start(command, listeners[0].socket.getsockname()[1]) as process:
            nursery.start_soon(_keep_last_output, process, output)
            problem = await _judge(process, observer, patience)
            nursery.cancel_scope.cancel()
    return Outcome(scenario, problem, list(observer.frames), output.decode(errors="replace"))


async def _start(command: Sequence[str], port: int) -> Process:
    environment = client_environment(port)
    environment["PYTHONUNBUFFERED"] = os.environ.get("PYTHONUNBUFFERED", "1")
    try:
        return await Process.start_program(command, environment)
    except OSError as error:
        raise CannotRun(f"Cannot run {command[0]}: {error.strerror}.") from None


async def _judge(process: Process, observer: Observer, patience: float) -> str:
    while not observer.over.is_set():
        status = process.poll()
        with trio.move_on_after(_POLL_SECONDS if status is None else _EXIT_SECONDS):
            await observer.over.wait()
        limit = patience
        if not observer.has_connected:
            limit += _CROWDED_START_SECONDS if observer.any_connected.is_set() else _START_SECONDS
        if status is not None:
            observer.fail(f"It {exit_text(status)} when it should {observer.owes}.")
        elif trio.current_time() > observer.owes_since + limit:
            observer.fail(f"It did not {observer.owes} within {limit:g} seconds.")
    with trio.move_on_after(_EXIT_SECONDS):
        if await process.wait() and not observer.problem:
            return f"It {exit_text(process.poll() or 0)} at the end of the game."
    return observer.problem


async def _keep_last_output(process: Process, output: bytearray) -> None:
    while data := await process.read_output():
        output += data
        del output[:-_OUTPUT_BYTES]
