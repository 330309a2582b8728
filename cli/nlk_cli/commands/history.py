"""`nlk history`"""

from itertools import islice

import click

from nlk_cli import options
from nlk_cli.output import output_style, show_lines
from nlk_client.coach.stats import company, company_text
from nlk_client.folders import games_folder
from nlk_client.i18n import tr
from nlk_client.saved_games import SavedGame, newest_first
from nlk_client.text.narration import headline
from nlk_net.bots.levels import LEVEL_NAMES

_SHOWN = 20


@click.command()
@click.option("--all", "show_all", is_flag=True, help=f"List all, not just the latest {_SHOWN}.")
@options.lang
def history(show_all: bool) -> None:
    """List your finished games."""
    folder = games_folder()
    games = list(islice(newest_first(folder), None if show_all else _SHOWN))
    if not games:
        show_lines([tr("No games yet. Try `nlk play`.")])
        return
    rows = [["", tr("Ended"), tr("Table"), tr("Players"), tr("Result"), tr("Against")]]
    for number, saved in enumerate(games, 1):
        if isinstance(saved, SavedGame):
            rows.append([str(number), *_cells(saved)])
        else:
            problem = tr("Cannot read {file}", file=saved.path.name)
            rows.append([str(number), "", "", "", problem, ""])
    footer = tr(
        "`nlk replay NUMBER` shows one, and `nlk review NUMBER` judges it. Files: {folder}",
        folder=folder,
    )
    show_lines([*output_style().columns(rows, indent=""), footer])


def _cells(saved: SavedGame) -> list[str]:
    header = saved.record.header
    game = saved.final_state
    against = ", ".join(name for seat, name in enumerate(game.names) if seat != game.seat)
    level = company(saved.record)
    if level in LEVEL_NAMES:
        against += f" ({company_text(level)})"
    ended = f"{header.ended_at:%Y-%m-%d %H:%M}"
    return [ended, header.table, str(len(game.names)), headline(game), against]
