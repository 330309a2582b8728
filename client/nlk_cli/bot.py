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
def bot(address: "Address", level: str, name: str | None, table: str, games: int | None) -> None:
    """Seat a bot at a host's table, over the network."""
    from nlk_cli.running import run_client
    from nlk_client import connect
    from nlk_client.bot import play_bot
    from nlk_client.line.bot_report import BotReport
    from nlk_client.style import Style

    async def play() -> None:
        called = name or f"{level.capitalize()} bot"
        async with connect(address, name=called, bot=True, join=Join(table)) as client:
            await play_bot(client, LEVELS[level], games, BotReport(Style(sys.stdout.encoding)))

    run_client(play)
