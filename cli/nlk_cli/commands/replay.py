"""`nlk replay`"""

import sys

import click

from nlk_cli import options
from nlk_client.i18n import tr


@click.command()
@click.argument("file", required=False)
@click.option("--plain", is_flag=True, help="Print the game instead of stepping through it.")
@click.option("--verify", is_flag=True, help="Check every move and the shuffle.")
@options.lang
def replay(file: str | None, plain: bool, verify: bool) -> None:
    """Step through a finished game with all hands open.

    FILE is a saved game, or its number in `nlk history`. The default is the latest.
    """
    from nlk_cli.presenting import full_screen_possible
    from nlk_cli.saved_game import reading
    from nlk_client.line.board import transcript
    from nlk_client.saved_games import state_of
    from nlk_client.text.style import Style
    from nlk_net.game import Replay
    from nlk_net.game.record import decode

    style = Style(sys.stdout.encoding)
    with reading(file) as data:
        state_of(record := decode(data, tr))
        moves = len(Replay.from_record(data, tr).moves) if verify else 0
    if plain or not (verify or full_screen_possible()):
        click.echo("\n".join(map(style.text, transcript(record, style))))
    if verify:
        click.echo(style.text(tr("Verified: every move ({n}) and the shuffle.", n=moves)))
    elif not plain and full_screen_possible():
        from nlk_cli.running import run, until_interrupted
        from nlk_client.screen.replay import ReplayApp
        from nlk_client.screen.trio_guest import run_as_guest, show_while

        run(lambda: until_interrupted(lambda: show_while(ReplayApp(record))), run_as_guest)
