"""`nlk stats`"""

import click

from nlk_cli import options
from nlk_cli.output import output_style, show_result, warn
from nlk_client.coach.progress import FORMAT, Progress, read_progress
from nlk_client.coach.stats import stats_lines, stats_of
from nlk_client.folders import games_folder
from nlk_client.i18n import tr
from nlk_client.saved_games import SavedGame, newest_first


@click.command()
@options.as_json
@options.lang
def stats(as_json: bool) -> None:
    """Show how often you lose, against whom, and whether you are getting better."""
    records = []
    for saved in newest_first(games_folder()):
        if isinstance(saved, SavedGame):
            records.append(saved.record)
        else:
            warn(tr("Cannot read {file}", file=saved.path))
    found = stats_of(reversed(records), read_progress(warn) or Progress(FORMAT))
    style = output_style()
    lines = stats_lines(found, style) if found.games else [tr("No games yet. Try `nlk play`.")]
    show_result(found, map(style.text, lines), as_json=as_json)
