"""`nlk replay`"""

import click

from nlk_cli import options
from nlk_cli.output import output_style, show_lines
from nlk_cli.presenting import full_screen_possible
from nlk_cli.running import run, until_interrupted
from nlk_cli.saved_game import reading
from nlk_client.i18n import tr
from nlk_client.line.board import transcript
from nlk_client.saved_games import state_of
from nlk_net.game import Replay
from nlk_net.game.record import Record, decode


@click.command()
@click.argument("file", required=False)
@click.option("--plain", is_flag=True, help="Print the game instead of stepping through it.")
@click.option("--verify", is_flag=True, help="Check every move and the shuffle.")
@options.lang
def replay(file: str | None, plain: bool, verify: bool) -> None:
    """Step through a finished game with all hands open.

    FILE is a saved game, or its number in `nlk history`. The default is the latest.
    """
    with reading(file) as data:
        record = decode(data, tr)
        state_of(record)  # This raises if the game cannot be shown.
        moves = Replay.from_record(data, tr).moves if verify else []
    if verify:
        if plain:
            show_lines(transcript(record, output_style()))
        show_lines([tr("Verified: every move ({n}) and the shuffle.", n=len(moves))])
    elif plain or not full_screen_possible():
        show_lines(transcript(record, output_style()))
    else:
        _step_through(record)


def _step_through(record: Record) -> None:
    # Textual is slow to import, and only the screen needs it.
    from nlk_client.screen.replay import ReplayApp
    from nlk_client.screen.trio_guest import run_as_guest, show_while

    run(lambda: until_interrupted(lambda: show_while(ReplayApp(record))), run_as_guest)
