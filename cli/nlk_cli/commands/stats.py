"""`nlk stats`"""

import click

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.output import output_style, show_result, warn
from nlk_cli.saved_game import read_history, whose_games_lines
from nlk_client.coach.progress import FORMAT, Progress, read_progress
from nlk_client.coach.stats import stats_lines, stats_of


@click.command(cls=Command, examples=["nlk stats"])
@options.whose_games
@options.as_json
@options.lang
def stats(name: str | None, as_json: bool) -> None:
    """Show how often you lose, against whom, and whether you are getting better."""
    history = read_history(name)
    for problem in history.problems:
        warn(problem)
    records = [saved.record for saved in reversed(history.played)]
    found = stats_of(records, read_progress(warn) or Progress(FORMAT), history.name)
    style = output_style()
    lines = [*whose_games_lines(history), *stats_lines(found, style)]
    show_result(found, map(style.text, lines), as_json=as_json)
