"""`nlk history`"""

import sys
from itertools import islice

import click

from nlk_cli import options
from nlk_client.i18n import tr
from nlk_net.bots.levels import LEVEL_NAMES

_SHOWN = 20


@click.command()
@click.option("--all", "show_all", is_flag=True, help=f"List all, not just the latest {_SHOWN}.")
@options.lang
def history(show_all: bool) -> None:
    """List your finished games."""
    from nlk_client.coach.stats import company, company_text
    from nlk_client.folders import games_folder
    from nlk_client.saved_games import newest_first, state_of
    from nlk_client.text.narration import headline
    from nlk_client.text.style import Style

    style, folder = Style(sys.stdout.encoding), games_folder()
    saved = list(islice(newest_first(folder), None if show_all else _SHOWN))
    if not saved:
        click.echo(style.text(tr("No games yet. Try `nlk play`.")))
        return
    rows = [("", tr("Ended"), tr("Table"), tr("Players"), tr("Result"), tr("Against"))]
    for number, (path, record) in enumerate(saved, 1):
        if not record:
            rows.append((str(number), "", "", "", tr("Cannot read {file}", file=path.name), ""))
            continue
        game, header, level = state_of(record), record.header, company(record)
        against = ", ".join(name for seat, name in enumerate(game.names) if seat != game.seat)
        against += f" ({company_text(level)})" if level in LEVEL_NAMES else ""
        ended, players = f"{header.ended_at:%Y-%m-%d %H:%M}", str(len(game.names))
        rows.append((str(number), ended, header.table, players, headline(game), against))
    footer = tr(
        "`nlk replay NUMBER` shows one, and `nlk review NUMBER` judges it. Files: {folder}",
        folder=folder,
    )
    click.echo("\n".join([*style.columns(rows, indent=""), style.text(footer)]))
