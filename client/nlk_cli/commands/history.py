"""`nlk history`"""

import sys

import click

from nlk_cli import options
from nlk_client.i18n import tr

_SHOWN = 20


@click.command()
@click.option("--all", "show_all", is_flag=True, help=f"List all, not just the latest {_SHOWN}.")
@options.lang
def history(show_all: bool) -> None:
    """List your finished games."""
    from nlk_client.folders import games_folder
    from nlk_client.saved_games import newest_first, state_of
    from nlk_client.text.narration import headline
    from nlk_client.text.style import Style
    from nlk_net.game.record import BadRecord, decode

    style, folder = Style(sys.stdout.encoding), games_folder()
    paths = newest_first(folder)
    if not paths:
        click.echo(style.text(tr("No games yet. Try `nlk play`.")))
        return
    rows = [("", tr("Ended"), tr("Table"), tr("Players"), tr("Result"))]
    for number, path in enumerate(paths if show_all else paths[:_SHOWN], 1):
        try:
            game = state_of(record := decode(path.read_bytes()))
        except (BadRecord, OSError):
            rows.append((str(number), "", "", "", tr("Cannot read {file}", file=path.name)))
            continue
        header = record.header
        ended = f"{header.ended_at:%Y-%m-%d %H:%M}"
        rows.append((str(number), ended, header.table, str(len(game.names)), headline(game)))
    footer = tr("`nlk replay NUMBER` shows one. The files are in {folder}", folder=folder)
    click.echo("\n".join([*style.columns(rows, indent=""), style.text(footer)]))
