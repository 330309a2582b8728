"""`nlk stats`"""

import sys

import click

from nlk_cli import options
from nlk_client.i18n import tr


@click.command()
@options.as_json
@options.lang
def stats(as_json: bool) -> None:
    """Show how often you lose, against whom, and whether you are getting better."""
    import json

    import msgspec

    from nlk_client.coach.progress import FORMAT, Progress, read_progress
    from nlk_client.coach.stats import stats_lines, stats_of
    from nlk_client.folders import games_folder
    from nlk_client.saved_games import newest_first
    from nlk_client.text.style import Style

    style = Style(sys.stdout.encoding)

    def warn(text: str) -> None:
        click.echo(style.text(text), err=True)

    records = []
    for path, record in newest_first(games_folder()):
        records.append(record) if record else warn(tr("Cannot read {file}", file=path))
    found = stats_of(reversed(records), read_progress(warn) or Progress(FORMAT))
    lines = stats_lines(found, style) if found.games else [tr("No games yet. Try `nlk play`.")]
    click.echo(
        json.dumps(msgspec.to_builtins(found)) if as_json else "\n".join(map(style.text, lines))
    )
