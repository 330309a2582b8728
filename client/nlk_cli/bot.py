"""`nlk bot`"""

import sys
from typing import TYPE_CHECKING

import click

from nlk_cli import options
from nlk_net.bots import LEVELS
from nlk_net.protocol.requests import Join

if TYPE_CHECKING:
    from nlk_client import Address


@click.command()
@options.address
@click.option(
    "--bot", "level", type=options.LEVEL, default="normal", show_default=True, help="How it plays."
)
@click.option("--name", type=options.NAME, help="Its name. Default: its level.")
@options.table
@options.games
@options.password
@options.reconnect
def bot(
    address: "Address",
    level: str,
    name: str | None,
    table: str,
    games: int | None,
    password: str | None,
    reconnect: float,
) -> None:
    """Seat a bot at a host's table, over the network."""
    from nlk_cli.running import run_client, until_interrupted
    from nlk_cli.visiting import visiting
    from nlk_client.bot import play_bot
    from nlk_client.line.bot_report import BotReport
    from nlk_client.words.style import Style

    async def play(password: str | None) -> None:
        called = name or f"{level.capitalize()} bot"
        report = BotReport(Style(sys.stdout.encoding))
        async with visiting(
            address, called, Join(table), bot=True, password=password, reconnect=reconnect
        ) as client:
            await until_interrupted(lambda: play_bot(client, LEVELS[level], games, report))

    run_client(play, password)
