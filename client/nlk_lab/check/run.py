"""All the scenarios at once, and their report."""

import textwrap
from collections.abc import Callable, Sequence

import trio

from nlk_lab.check.observer import Observer
from nlk_lab.check.scenarios import Scenario
from nlk_lab.check.trial import Outcome, try_client
from nlk_net.text import harmless

_HEAD_START_SECONDS = 1.5
_FIRST_OUTPUT_LINES = 30
_OUTPUT_LINES = 3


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
