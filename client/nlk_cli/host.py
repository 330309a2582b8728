"""`nlk host`"""

import click

from nlk_cli import options
from nlk_net.game import Rules
from nlk_net.game.cards import MAX_PLAYERS
from nlk_net.protocol.limits import DEFAULT_PORT


@click.command(epilog=options.RULES_HELP)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    default=DEFAULT_PORT,
    show_default=True,
    help="The port to listen on; 0 picks a free one.",
)
@click.option("--bind", metavar="ADDR", help="Listen only here. Default: every interface.")
@options.players("Seats at the table main. Default: any number from 4 to 9.")
@click.option(
    "--bots",
    type=click.IntRange(0, MAX_PLAYERS),
    metavar="N",
    default=0,
    help="House bots at the table main. They give up their seats to people.",
)
@options.rule("A house rule for the table main.")
@options.seed
def host(
    port: int,
    bind: str | None,
    players: int | None,
    bots: int,
    rules: dict[str, object],
    seed: str | None,
) -> None:
    """Run a host for friends and bots to join."""
    if players and bots > players:
        raise click.UsageError(f"--bots {bots} is more than the {players} seats of --players.")

    from nlk_cli.hosting import run_host
    from nlk_server.settings import Settings

    settings = Settings(players=players, bots=bots, rules=Rules().with_options(rules), seed=seed)
    run_host(settings, bind.strip("[]") if bind else None, port)
