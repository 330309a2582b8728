"""`nlk tournament`"""

from pathlib import Path

import click

from nlk_cli import contest, options
from nlk_cli.output import show_result
from nlk_lab.runner.options import ContestOptions
from nlk_lab.tournament.entrants import read_entries
from nlk_lab.tournament.report import report_lines
from nlk_lab.tournament.results_file import open_results
from nlk_lab.tournament.run import Tournament
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.text import harmless


@click.command(epilog=options.RULES_HELP)
@click.argument("entrants", type=click.Path(exists=True, path_type=Path))
@contest.games(10_000, "How many games in all.")
@options.players("Seats at each table. Default: 4.", default=MIN_PLAYERS)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where the results go. Default: the name of ENTRANTS with -results, here.",
)
@contest.shared_options
def tournament(
    entrants: Path,
    games: int,
    players: int,
    out: Path | None,
    seed: str | None,
    jobs: int | None,
    rules: dict[str, object],
    move_seconds: float,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Rate 4 to 200 bots at changing tables. The same command resumes after an interruption.

    ENTRANTS is a folder, in which each NAME.py or NAME/bot.py is one, or a TOML file. Bots are not
    sandboxed: they can do all that you can.

    \b
    [[entrant]]
    name = "Ada"
    command = "node bot.mjs"  # or file = "bot.py", or level = "hard"
    folder = "ada"
    """
    if out is None:
        out = Path(f"{entrants.resolve().stem}-results")
    with contest.handling_signals_and_errors():
        entries = read_entries(entrants)
        with open_results(out) as file:
            run = Tournament(
                entries,
                file,
                seats=players,
                games=games,
                options=ContestOptions(seed, rules, move_seconds, jobs, scheduler),
            )
            run.play()
    summary = run.summary()
    show_result(summary, report_lines(summary), as_json=as_json)
    page = run.write_standings(summary)
    click.echo(harmless(f"The page is {page}"), err=True)
    if not run.finished:
        click.echo("Run the same command to go on.", err=True)
        raise click.Abort
    if not summary.complete:
        raise click.ClickException("Every entrant was disqualified.")
