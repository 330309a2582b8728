"""`nlk check`"""

import click

from nlk_cli import options


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--only", metavar="SCENARIO", help="Run this scenario alone.")
@options.seconds("--patience", 5, "How long the client may take over one step.")
def check(command: tuple[str, ...], only: str | None, patience: float) -> None:
    """Check that a client in any language keeps to the protocol.

    COMMAND runs once for each scenario, all at the same time. It must play at the host in
    NLK_ADDRESS (host:port) and the table in NLK_TABLE. The exit status is 0 if it passes.
    """
    from nlk_cli.running import run, terminate_on_hang_up, until_interrupted
    from nlk_lab.check.run import check_client
    from nlk_lab.check.scenarios import SCENARIOS
    from nlk_lab.processes import CannotRun, found

    chosen = [scenario for scenario in SCENARIOS if only in (None, scenario.name)]
    if not chosen:
        names = ", ".join(scenario.name for scenario in SCENARIOS)
        raise click.UsageError(f"There is no scenario {only!r}. They are: {names}.")
    terminate_on_hang_up()
    status = 130

    async def work() -> None:
        nonlocal status
        status = 0 if await check_client(found(command), chosen, patience, click.echo) else 1

    try:
        run(lambda: until_interrupted(work))
    except CannotRun as error:
        raise click.ClickException(str(error)) from None
    except SystemExit:  # SIGTERM, which is no pass
        status = 143
    raise click.exceptions.Exit(status)
