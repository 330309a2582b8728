"""`nlk join`"""

from typing import TYPE_CHECKING

import click

from nlk_cli import options
from nlk_net.protocol.requests import Join

if TYPE_CHECKING:
    from nlk_client import Address, Client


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
@options.password
@options.reconnect
def join(
    address: "Address",
    name: str,
    table: str,
    watch: bool,
    players: int | None,
    rules: dict[str, object],
    games: int | None,
    pace: float,
    password: str | None,
    reconnect: float,
) -> None:
    """Play at a host's table."""
    from nlk_cli.running import run_client
    from nlk_cli.visiting import visiting

    request = Join(table, watch, players, rules or None)

    async def visit(password: str | None) -> None:
        async with visiting(
            address, name, request, bot=False, password=password, reconnect=reconnect
        ) as client:
            await sit_down(client, name, request, games, pace)

    run_client(visit, password)


async def sit_down(client: "Client", name: str, join: Join, games: int | None, pace: float) -> None:
    from nlk_cli.running import until_interrupted
    from nlk_client.line.console import open_console
    from nlk_client.line.session import Session

    with open_console() as console:
        session = Session(client, console, name=name, join=join, games=games, pace=pace)
        await until_interrupted(session.run)
