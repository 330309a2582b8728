"""`nlk replay`"""

import click

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.output import output_style, show_lines
from nlk_cli.presenting import full_screen_possible
from nlk_cli.running import run, until_interrupted
from nlk_cli.saved_game import reading
from nlk_client.i18n import tr
from nlk_client.line.board import transcript
from nlk_client.saved_games import state_of
from nlk_net.game.record import Record
from nlk_net.game.replay import check_record


@click.command(cls=Command, examples=["nlk replay", "nlk replay 2 --verify"])
@click.argument("file", required=False)
@click.option("--plain", is_flag=True, help="Print the game instead of stepping through it.")
@click.option("--verify", is_flag=True, help="Check every move and the shuffle.")
@options.whose_games
@options.lang
def replay(file: str | None, plain: bool, verify: bool, name: str | None) -> None:
    """Step through a finished game with all hands open.

    FILE is a saved game, its number in `nlk history`, or ID@HOST for a game that `nlk standings
    HOST --ladder` lists. The default is your latest.
    """
    with reading(file, name, suits=lambda record: record.has_result) as record:
        state_of(record)  # This raises if the game cannot be shown.
        moves = check_record(record, tr).moves if verify else []
    if verify:
        if plain:
            show_lines(transcript(record, output_style()))
        show_lines([_verdict(record, len(moves))])
    elif plain or not full_screen_possible():
        show_lines(transcript(record, output_style()))
    else:
        _step_through(record)


def _verdict(record: Record, moves: int) -> str:
    if record.finished:
        return tr("Verified: every move ({n}) and the shuffle.", n=moves)
    return tr(
        "The moves so far ({n}) follow the rules. The shuffle cannot be checked, "
        "since the record stops before the game's end.",
        n=moves,
    )


def _step_through(record: Record) -> None:
    # Textual is slow to import, and only the screen needs it.
    from nlk_client.screen.replay import ReplayApp
    from nlk_client.screen.trio_guest import run_as_guest, show_while

    run(lambda: until_interrupted(lambda: show_while(ReplayApp(record))), run_as_guest)
