"""`nlk retry`"""

import pdb
from pathlib import Path

import click

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.running import reporting_bot_errors
from nlk_lab.bots.loading import load_bot
from nlk_lab.retry import read_retry, run_retry
from nlk_net.bots.failure import BotFailure
from nlk_net.io.positions import BadPosition
from nlk_net.text import harmless_lines


@click.command(cls=Command, examples=["nlk retry mybot.py position.json --pdb"])
@click.argument("source", metavar="BOT", type=options.BOT)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--turn", type=click.IntRange(min=1), metavar="N", help="Of a saved game: the seat's Nth turn."
)
@click.option("--seat", type=int, metavar="N", help="Of a saved game. Default: whoever saved it.")
@click.option("--pdb", "debug", is_flag=True, help="Open the debugger at an exception.")
@click.option(
    "--move-seconds",
    type=options.SECONDS,
    help="Stop a move that takes longer; 0 for no limit. Default: any limit that it passed.",
)
def retry(
    source: str,
    file: Path,
    turn: int | None,
    seat: int | None,
    debug: bool,
    move_seconds: float | None,
) -> None:
    """Give a bot the turn at which it failed once more.

    FILE is the position that a failure saved, or a saved game. The bot first gets its earlier turns
    of that game, so that it has the same memory. In a position, or a game that the arena saved, it
    has the same random numbers too. With no --turn, its choices in a saved game are listed beside
    those that were made.
    """
    try:
        turns = read_retry(file, seat, turn)
    except BadPosition as error:
        raise click.ClickException(str(error)) from None
    with reporting_bot_errors():
        try:
            bot = load_bot(source)
            seconds = turns.time_limit if move_seconds is None else move_seconds
            click.echo(harmless_lines(run_retry(bot, turns, seconds)))
        except BotFailure as failure:
            if debug and failure.__cause__:
                click.echo(failure)
                pdb.post_mortem(failure.__cause__.__traceback__)
                raise click.exceptions.Exit(1) from None
            raise
