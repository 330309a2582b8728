"""`nlk check`"""

import click

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.running import run, terminate_on_hang_up, until_interrupted
from nlk_lab.check.run import check_client
from nlk_lab.check.scenarios import SCENARIOS, Scenario
from nlk_lab.processes import CannotRun, resolve_command

# A shell gives these exit statuses to a program that SIGINT or SIGTERM has ended.
_INTERRUPTED = 130
_TERMINATED = 143


@click.command(
    cls=Command,
    examples=["nlk check -- node bot.mjs"],
    context_settings={"allow_interspersed_args": False},
)
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--only", metavar="SCENARIO", help="Run this scenario alone.")
@options.seconds("--patience", 5, "How long the client may take over one step.")
def check(command: tuple[str, ...], only: str | None, patience: float) -> None:
    """Check that a client in any language keeps to the protocol.

    COMMAND runs once for each scenario, all at the same time. It must play at the host in
    NLK_ADDRESS (host:port) and the table in NLK_TABLE. The exit status is 0 if it passes.
    """
    scenarios = SCENARIOS if only is None else [_scenario_named(only)]
    status = _INTERRUPTED

    async def check_and_set_status() -> None:
        nonlocal status
        passed = await check_client(resolve_command(command), scenarios, patience, click.echo)
        status = 0 if passed else 1

    terminate_on_hang_up()
    try:
        run(lambda: until_interrupted(check_and_set_status))
    except CannotRun as error:
        raise click.ClickException(str(error)) from None
    except SystemExit:
        # `until_interrupted` exits with 0 at SIGTERM, which here would look like a pass.
        status = _TERMINATED
    raise click.exceptions.Exit(status)


def _scenario_named(name: str) -> Scenario:
    for scenario in SCENARIOS:
        if scenario.name == name:
            return scenario
    names = ", ".join(scenario.name for scenario in SCENARIOS)
    raise click.UsageError(f"There is no scenario {name!r}. They are: {names}.")
