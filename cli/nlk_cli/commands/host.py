"""`nlk host`"""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from nlk_cli import options
from nlk_net.game import Rules
from nlk_net.game.cards import MAX_PLAYERS
from nlk_net.protocol.limits import DEFAULT_PORT
from nlk_server.settings import LADDER_SECONDS, STORE_MIB, Limits, Settings


def _limit(flag: str, default: int, help: str) -> Callable[[options.F], options.F]:
    number = click.IntRange(min=1)
    return click.option(
        flag, type=number, metavar="N", default=default, show_default=True, help=help
    )


@click.command(epilog=options.RULES_HELP)
@options.port("--port", default=DEFAULT_PORT)
@options.bind
@click.option("--web", is_flag=True, help="Also serve a page, for phones and browsers.")
@options.port("--web-port", default=None, help="The page's port. Default: --port plus 80.")
@options.web_url
@options.web_proxy
@options.players("Seats at the table main. Default: any number from 4 to 9.")
@click.option(
    "--bots",
    type=click.IntRange(0, MAX_PLAYERS),
    metavar="N",
    default=0,
    help="House bots at the table main. They give up their seats to people.",
)
@options.rule("A house rule for the table main.")
@options.match(" at the table main")
@click.option(
    "--ladder",
    is_flag=True,
    help="Match those who join the table ladder, under --players and --rule. A move there has "
    f"{LADDER_SECONDS} s, unless you give --turn-seconds.",
)
@options.seed
@options.seconds("--turn-seconds", 60, "The time for a move; 0 for no clock.")
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to keep the games. Default: a folder for this port in your data directory.",
)
@click.option("--fresh", is_flag=True, help="Start a new evening. Accounts and results stay.")
@_limit("--store-mib", STORE_MIB, "Past this size in MiB, the store drops its oldest games.")
@options.password
@click.option("--tls", is_flag=True, help="Encrypt, with a certificate that the host makes itself.")
@options.tls_cert
@options.tls_key
@options.trace
@_limit("--max-connections", Limits.connections, "Connections in all.")
@_limit("--max-per-address", Limits.per_address, "Connections from one address, loopback aside.")
@_limit("--max-tables", Limits.tables, "Tables.")
@click.option("--play", is_flag=True, help="Sit down at main yourself, in this terminal.")
@options.name
@options.pace()
@options.plain
@options.bell
@options.lang
def host(play: bool, plain: bool, **given: Any) -> None:
    """Run a host for friends and bots to join."""
    players, bots = given["players"], given["bots"]
    if players and bots > players:
        raise click.UsageError(f"--bots {bots} is more than the {players} seats of --players.")
    options.check_certificate(given["tls_cert"], given["tls_key"])
    if not given["web"] and (
        given["web_port"] is not None or given["web_url"] or given["web_proxy"]
    ):
        raise click.UsageError("The --web-... options are for the page: give --web too.")
    if given["web_port"] is None:
        given["web_port"] = options.web_port_for(given["port"])

    from nlk_cli.host_process import HostProcess
    from nlk_client.folders import games_folder
    from nlk_client.session.session import Preferences

    def take(cls: type, prefix: str = "") -> dict[str, Any]:
        """The options that are named after fields of that class."""
        names = [field.name for field in fields(cls) if prefix + field.name in given]
        return {name: given.pop(prefix + name) for name in names}

    clock = click.get_current_context().get_parameter_source("turn_seconds")
    if given["turn_seconds"] and clock is not click.ParameterSource.DEFAULT:
        given["ladder_seconds"] = given["turn_seconds"]
    given["rules"] = Rules().with_options(given["rules"])
    settings = Settings(limits=Limits(**take(Limits, "max_")), **take(Settings))
    preferences = Preferences(records=games_folder(), **take(Preferences))
    process = HostProcess(settings=settings, **given)
    process.run_and_play(preferences, plain=plain) if play else process.run()
