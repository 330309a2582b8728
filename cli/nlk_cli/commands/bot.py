"""`nlk bot`"""

from functools import partial
from pathlib import Path

import click
from msgspec.structs import replace

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.output import output_encoding
from nlk_cli.running import reporting_bot_errors, run_client, until_interrupted
from nlk_client.bots.runner import BotRunner, Report
from nlk_client.connection.invitation import Invitation
from nlk_client.connection.saved_identity import connect_with_saved_token
from nlk_lab.bots.loading import load_bot
from nlk_net.bots.instance import Bot
from nlk_net.io.bot_names import account_name_for, name_at_host


@click.command(
    cls=Command,
    examples=["nlk bot host:7000 --bot mybot.py"],
    groups={
        "The bot": "--bot --name --seed --keep-going",
        "The host": "--table --games --password --reconnect",
        "Debugging": "--save-games --trace",
    },
)
@click.argument(
    "invitation", metavar="HOST[:PORT]|LINK", type=options.INVITATION, envvar="NLK_ADDRESS"
)
@click.option(
    "--bot", "source", type=options.BOT, default="normal", show_default=True, help=options.BOT_HELP
)
@click.option("--name", type=options.NAME, help="Its name. Default: its level, file or folder.")
@options.table(envvar="NLK_TABLE")
@options.games
@click.option("--seed", metavar="TEXT", help="Make its random numbers repeatable.")
@click.option(
    "--save-games",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="DIR",
    help="Save its games, for `nlk review` and `nlk retry`.",
)
@click.option(
    "--keep-going", is_flag=True, help="After an exception, play normal's move and carry on."
)
@options.trace
@options.password
@options.reconnect
def bot(
    invitation: Invitation,
    source: str,
    name: str | None,
    table: str,
    games: int | None,
    seed: str | None,
    save_games: Path | None,
    keep_going: bool,
    trace: bool,
    password: str | None,
    reconnect: float,
) -> None:
    """Seat a bot at a host's table, over the network.

    NLK_ADDRESS and NLK_TABLE stand in for the address and --table.
    """
    place = replace(options.table_for(invitation, table), wait=True)
    keeps_seat = options.keeps_seat(invitation)

    async def play(loaded_bot: Bot, password: str | None) -> None:
        async with connect_with_saved_token(
            invitation.endpoint,
            name or name_at_host(source),
            place,
            bot=True,
            password=password,
            reconnect_seconds=reconnect,
            account_name=name or account_name_for(source),
            keeps_seat=keeps_seat,
            trace=click.echo if trace else None,
        ) as client:
            report = Report(click.echo, output_encoding(), save_games)
            runner = BotRunner(client, loaded_bot, report, seed, keep_going=keep_going)
            await until_interrupted(lambda: runner.play(games))
        if runner.failure:
            raise runner.failure

    with reporting_bot_errors():
        run_client(partial(play, load_bot(source)), options.password_for(invitation, password))
