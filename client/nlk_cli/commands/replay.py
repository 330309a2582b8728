"""`nlk replay`"""

import sys
from pathlib import Path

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
    from nlk_client.line.board import transcript
    from nlk_client.saved_games import state_of
    from nlk_client.text.style import Style
    from nlk_net.game import Replay
    from nlk_net.game.record import BadRecord, decode

    path, style = _find(file), Style(sys.stdout.encoding)
    try:
        data = path.read_bytes()
        state_of(record := decode(data, tr))
        moves = len(Replay.from_record(data, tr).moves) if verify else 0
    except BadRecord as error:
        raise click.ClickException(f"{path}, {error}") from None
    except OSError as error:
        problem = tr("Cannot read {file}", file=path)
        raise click.ClickException(f"{problem}: {error.strerror}.") from None
    if plain or not (verify or full_screen_possible()):
        click.echo("\n".join(map(style.text, transcript(record, style))))
    if verify:
        click.echo(style.text(tr("Verified: every move ({n}) and the shuffle.", n=moves)))
    elif not plain and full_screen_possible():
        from nlk_cli.running import run, until_interrupted
        from nlk_client.screen.replay import ReplayApp
        from nlk_client.screen.trio_guest import run_as_guest, show_while

        run(lambda: until_interrupted(lambda: show_while(ReplayApp(record))), run_as_guest)


def _find(file: str | None) -> Path:
    from nlk_client.folders import games_folder
    from nlk_client.saved_games import newest_first

    if file and (Path(file).exists() or not file.isdecimal()):
        return Path(file)
    saved = newest_first(games_folder())
    if not saved:
        raise click.ClickException(tr("No games yet. Try `nlk play`."))
    if not 1 <= int(file or 1) <= len(saved):
        raise click.ClickException(tr("There is no such game. `nlk history` lists them."))
    return saved[int(file or 1) - 1]
