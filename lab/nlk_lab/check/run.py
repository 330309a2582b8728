"""Running the scenarios of `nlk check`, and reporting how they went.

Each scenario has a host, a relay and a process of the client to itself, and all run at once. The
first gets a head start, so that a program that is slow to start can first connect alone. The
outcomes are reported in the order of the scenarios, each as soon as those before it are known.
"""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import trio

from nlk_lab.check.observer import Observer
from nlk_lab.check.relay import Relay
from nlk_lab.check.scenarios import Scenario
from nlk_lab.processes import LOOPBACK_IP, CannotRun, client_environment
from nlk_net.io.processes.asynchronous import Process
from nlk_net.io.processes.messages import exit_text
from nlk_net.text import harmless
from nlk_server.embedding import Settings, running_host

_HEAD_START_SECONDS = 1.5
# The first failure is shown with more of the client's output than the later ones.
_FIRST_OUTPUT_LINES = 30
_LATER_OUTPUT_LINES = 3
_OUTPUT_BYTES = 4000
_TEXT_WIDTH = 90
# A client has this much longer than the patience to connect. It has more if it has connected in
# another scenario, because then it is known to work, and is only slowed down by its copies.
_START_SECONDS = 3
_CROWDED_START_SECONDS = 25
_EXIT_SECONDS = 0.5
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Outcome:
    scenario: Scenario
    problem: str  # It is empty if the client passed.
    frames: Sequence[str]
    output: str


async def check_client(
    command: Sequence[str], scenarios: list[Scenario], patience: float, show: Callable[[str], None]
) -> bool:
    """Return whether the client passes all the required scenarios. Raises `CannotRun`."""
    report = _Report(scenarios, show)
    any_connected = trio.Event()

    async def run(scenario: Scenario) -> None:
        observer = Observer(scenario, any_connected)
        if scenario is not scenarios[0]:
            with trio.move_on_after(_HEAD_START_SECONDS):
                await any_connected.wait()
        report.add(await try_client(command, observer, patience))

    async with trio.open_nursery() as nursery:
        for scenario in scenarios:
            nursery.start_soon(run, scenario)
    return report.conclude()


class _Report:
    def __init__(self, scenarios: list[Scenario], show: Callable[[str], None]) -> None:
        self._scenarios = scenarios
        self._show = show
        self._outcomes: dict[str, Outcome] = {}  # The key is the scenario's name.
        self._unreported = list(scenarios)
        self._output_lines = _FIRST_OUTPUT_LINES

    def add(self, outcome: Outcome) -> None:
        """Take an outcome, and show all those whose turn has come."""
        self._outcomes[outcome.scenario.name] = outcome
        while self._unreported and self._unreported[0].name in self._outcomes:
            next_outcome = self._outcomes[self._unreported.pop(0).name]
            self._show("\n".join(harmless(line) for line in self._lines(next_outcome)))
            if next_outcome.problem:
                self._output_lines = _LATER_OUTPUT_LINES

    def conclude(self) -> bool:
        """Show the totals, and return whether the client passed all the required scenarios."""
        required = [scenario.name for scenario in self._scenarios if not scenario.resumes]
        failed = [name for name in required if self._outcomes[name].problem]
        total = len(required)
        if failed:
            self._show(f"\nThe client failed {len(failed)} of {total} required scenarios.")
            command = f'nlk check --only "{failed[0]}" -- ...'
            self._show(f"Start with the first. `{command}` runs it alone.")
        elif required:
            self._show(f"\nThe client passed {total} of {total} required scenarios.")
        return not failed

    def _lines(self, outcome: Outcome) -> list[str]:
        scenario = outcome.scenario
        is_optional = scenario.resumes
        name = f"{scenario.name} (optional)" if is_optional else scenario.name
        if not outcome.problem:
            details = textwrap.wrap(scenario.remark, _TEXT_WIDTH)
            if details:
                details += _printed(outcome, _LATER_OUTPUT_LINES)
            return [f"ok    {name}", *_indented(details, 6)]
        heading = f"no    {name}" if is_optional else f"FAIL  {name}"
        first = self._outcomes[self._scenarios[0].name]
        if outcome is not first and outcome.problem == first.problem:
            return [f"{heading}, just as {first.scenario.name}"]
        details = textwrap.wrap(outcome.problem, _TEXT_WIDTH)
        if outcome.frames:
            details += ["Last frames (> the client, < the host):", *_indented(outcome.frames)]
        details += _printed(outcome, self._output_lines)
        details += textwrap.wrap(f"Advice: {scenario.advice}", _TEXT_WIDTH)
        return [heading, *_indented(details, 6)]


def _printed(outcome: Outcome, most_lines: int) -> list[str]:
    last_output = outcome.output.strip().splitlines()[-most_lines:]
    if not last_output:
        return []
    return ["It printed:", *_indented(last_output)]


def _indented(lines: Sequence[str], spaces: int = 2) -> list[str]:
    return [" " * spaces + line for line in lines]


async def try_client(command: Sequence[str], observer: Observer, patience: float) -> Outcome:
    """Run the client through the observer's scenario. Raises `CannotRun`."""
    scenario = observer.scenario
    output = bytearray()
    players = scenario.players
    bots = 0 if scenario.sits_first else players - 1
    settings = Settings(players=players, bots=bots, rules=scenario.rules, seed=scenario.name)

    async def relay(client: trio.SocketStream) -> None:
        await Relay(client, await connect(), observer).run()

    async with running_host(settings) as connect, trio.open_nursery() as nursery:
        listeners = await trio.open_tcp_listeners(0, host=LOOPBACK_IP)
        nursery.start_soon(trio.serve_listeners, relay, listeners)
        async with await _start(command, listeners[0].socket.getsockname()[1]) as process:
            nursery.start_soon(_keep_last_output, process, output)
            problem = await _judge(process, observer, patience)
            nursery.cancel_scope.cancel()
    return Outcome(scenario, problem, list(observer.frames), output.decode(errors="replace"))


async def _start(command: Sequence[str], port: int) -> Process:
    environment = client_environment(port)
    # Otherwise what a Python client has printed would be lost when it is killed.
    environment.setdefault("PYTHONUNBUFFERED", "1")
    try:
        return await Process.start_program(command, environment)
    except OSError as error:
        raise CannotRun(f"Cannot run {command[0]}: {error.strerror}.") from None


async def _judge(process: Process, observer: Observer, patience: float) -> str:
    """Wait for the end of the scenario, and return the client's problem or an empty string."""
    while not observer.over.is_set():
        status = process.poll()
        # The last frames of a client that has exited may still be on their way.
        with trio.move_on_after(_POLL_SECONDS if status is None else _EXIT_SECONDS):
            await observer.over.wait()
        limit = _time_limit(observer, patience)
        if status is not None:
            observer.fail(f"It {exit_text(status)} when it should {observer.expected}.")
        elif trio.current_time() > observer.expected_since + limit:
            observer.fail(f"It did not {observer.expected} within {limit:g} seconds.")
    # A client that crashes now gets the time to print why.
    with trio.move_on_after(_EXIT_SECONDS):
        status = await process.wait()
        if status != 0 and not observer.problem:
            return f"It {exit_text(status)} at the end of the game."
    return observer.problem


def _time_limit(observer: Observer, patience: float) -> float:
    """Return the seconds that the client has for its next step."""
    if observer.has_connected:
        return patience
    if observer.any_connected.is_set():
        return patience + _CROWDED_START_SECONDS
    return patience + _START_SECONDS


async def _keep_last_output(process: Process, output: bytearray) -> None:
    while data := await process.read_output():
        output += data
        del output[:-_OUTPUT_BYTES]
