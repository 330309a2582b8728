"""`nlk history`"""

import click

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.output import output_style, show_lines
from nlk_cli.saved_game import WATCHED_PREFIX, read_history, whose_games_lines
from nlk_client.coach.stats import company, company_text
from nlk_client.folders import games_folder
from nlk_client.i18n import tr
from nlk_client.saved_games import SavedGame
from nlk_client.text.names import player_names, table_name
from nlk_client.text.narration import saved_headline
from nlk_net.bots.levels import LEVEL_NAMES
from nlk_net.game.record import Record

_SHOWN = 20
_WATCHED_SHOWN = 5


@click.command(cls=Command, examples=["nlk history --all"])
@click.option("--all", "show_all", is_flag=True, help=f"List all, not just the latest {_SHOWN}.")
@options.whose_games
@options.lang
def history(show_all: bool, name: str | None) -> None:
    """List your finished games."""
    found = read_history(name)
    played, watched = found.played, found.watched
    if not (played or watched):
        show_lines(found.problems or [tr("No games yet. Try `nlk play`.")])
        return
    if not show_all:
        played, watched = played[:_SHOWN], watched[:_WATCHED_SHOWN]
    lines = whose_games_lines(found)
    if played:
        lines += _table(played, "", tr("Against"))
    if played and watched:
        lines.append("")
    if watched:
        lines += [tr("Watched:"), *_table(watched, WATCHED_PREFIX, "")]
    footer = tr(
        "`nlk replay NUMBER` shows one, and `nlk review NUMBER` judges it. Files: {folder}",
        folder=games_folder(),
    )
    show_lines([*lines, *found.problems, footer])


def _table(games: list[SavedGame], prefix: str, last_heading: str) -> list[str]:
    rows = [["", tr("Ended"), tr("Table"), tr("Players"), tr("Result"), last_heading]]
    for number, saved in enumerate(games, 1):
        rows.append([f"{prefix}{number}", *_cells(saved.record)])
    return output_style().columns(rows, indent="")


def _cells(record: Record) -> list[str]:
    header, names = record.header, player_names(record.dealt.names)
    against = ", ".join(name for seat, name in enumerate(names) if seat != header.seat)
    level = company(record.header.levels, record.header.seat)
    if level in LEVEL_NAMES:
        against += f" ({company_text(level)})"
    ended = f"{header.ended_at:%Y-%m-%d %H:%M}"
    return [ended, table_name(header.table), str(len(names)), saved_headline(record), against]
