"""`nlk join`"""

from typing import TYPE_CHECKING

import click

from nlk_cli import options
from nlk_net.protocol.requests import Join

if TYPE_CHECKING:
    from nlk_client.address import Address, Endpoint


@click.command(epilog=options.RULES_HELP)
@options.address
@options.name
@options.table
@click.option("--watch", is_flag=True, help="Watch instead of playing.")
@options.players("Seats, if this makes the table. Default: any number from 4 to 9.")
@options.rule("A house rule, if this makes the table.")
@options.games
@options.pace
@options.plain
def join(
    address: "Address",
    name: str,
    table: str,
    watch: bool,
    players: int | None,
    rules: dict[str, object],
    games: int | None,
    pace: float,
) -> None:
    """Play at a host's table."""
    from nlk_cli.running import run_client

    request = Join(table, watch, players, rules or None)
    run_client(lambda: sit_down(address, name, request, games, pace))


async def sit_down(
    endpoint: "Endpoint", name: str, join: Join, games: int | None, pace: float
) -> None:
    from nlk_client import connect
    from nlk_client.line.console import open_console
    from nlk_client.line.session import Session

    async with connect(endpoint, name=name, join=join) as client:
        with open_console() as console:
            await Session(client, console, name=name, join=join, games=games, pace=pace).run()
