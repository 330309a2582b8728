"""`nlk retry`"""

from pathlib import Path

import click

from nlk_cli import options


@click.command()
@click.argument("source", metavar="BOT", type=options.BOT)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--pdb", "debug", is_flag=True, help="Open the debugger at an exception.")
def retry(source: str, file: Path, debug: bool) -> None:
    """Give a bot the turn that it failed at once more.

    FILE is the position that the failure saved. The bot first gets its earlier turns of that
    game, so that it has the same memory and the same random numbers.
    """
    import pdb

    from nlk_cli.running import reporting_bot_errors
    from nlk_client.bots.bot import BotInstance
    from nlk_client.bots.failure import BadPosition, BotFailure, position_text, read_position, tidy
    from nlk_client.bots.loading import load_bot

    try:
        position = read_position(file.read_bytes())
    except BadPosition as error:
        raise click.ClickException(f"{file} {error}") from None
    with reporting_bot_errors():
        instance = BotInstance(load_bot(source), position.seed)
        try:
            *_, move = map(instance.choose, position.turns())
        except BotFailure as failure:
            if debug and failure.__cause__:
                click.echo(failure)
                pdb.post_mortem(failure.__cause__.__traceback__)
            raise
    click.echo(
        tidy(f"{position_text(position.turn())}\n\n{source} plays {move!r}, which is legal.")
    )
