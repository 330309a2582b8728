"""`nlk tournament`"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from nlk_cli import contest, options
from nlk_cli.help import Command
from nlk_cli.menu import at_terminal
from nlk_cli.output import show_result
from nlk_lab.runner.options import ContestOptions
from nlk_lab.runner.plan import Limits
from nlk_lab.runner.sandbox import why_no_sandbox
from nlk_lab.tournament import check
from nlk_lab.tournament.entrants import read_field, with_anchor
from nlk_lab.tournament.entries import Field
from nlk_lab.tournament.handouts import write_handouts
from nlk_lab.tournament.report import report_lines
from nlk_lab.tournament.results_file import open_results
from nlk_lab.tournament.run import Tournament
from nlk_net.bots.levels import LEVEL_NAMES
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.text import harmless


@click.command(
    cls=Command,
    examples=["nlk tournament club/ --check", "nlk tournament club/ --games 10000 --anchor normal"],
    groups={
        "The games": "--check --games --players --rule --seed",
        "Limits for the entrants": "--move-seconds --memory --no-house-search --trust",
        "Where to play": "--jobs --scheduler",
        "The results": "--out --anchor --json",
    },
    epilog=options.RULES_HELP,
)
@click.argument("entrants", type=click.Path(exists=True, path_type=Path))
@contest.games(10_000, "How many games in all.")
@options.players("Seats at each table. Default: 4.", default=MIN_PLAYERS)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where the results go. Default: the name of ENTRANTS with -results, here.",
)
@click.option(
    "--check", "only_check", is_flag=True, help="Only play each a few games, and say what to fix."
)
@click.option(
    "--anchor",
    type=click.Choice(LEVEL_NAMES, case_sensitive=False),
    metavar="LEVEL",
    help=f"Enter this house bot ({', '.join(LEVEL_NAMES)}) and rate it 1500, so that ratings "
    "compare between runs.",
)
@click.option(
    "--no-house-search", is_flag=True, help="Stop entrants from calling hard, expert or analyse."
)
@click.option("--trust", is_flag=True, help="Run the entrants with your rights, in no sandbox.")
@contest.shared_options
def tournament(
    entrants: Path,
    games: int,
    players: int,
    out: Path | None,
    only_check: bool,
    anchor: str | None,
    no_house_search: bool,
    trust: bool,
    seed: str | None,
    jobs: int | None,
    rules: dict[str, object],
    move_seconds: float,
    memory: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Rate 4 to 200 bots at changing tables, each in a sandbox.

    The same command goes on after an interruption, or with late or changed entrants. ENTRANTS is a
    folder, in which each Python file, folder or zip archive is one, or a TOML file:

    \b
    [[entrant]]
    name = "Ada"
    command = "node bot.mjs"  # or file = "bot.py", or level = "hard"
    folder = "ada"
    """
    if out is None:
        name = entrants.resolve().name if entrants.is_dir() else entrants.stem
        out = Path(f"{name}-results")
    limits = Limits(
        memory_mib=memory,
        house_search=not no_house_search,
        hidden=tuple(str(path.resolve()) for path in (out, entrants)),
    )

    def options_for(field: Field) -> ContestOptions:
        has_strangers = not all(entry.is_house_bot or entry.problem for entry in field.entries)
        sandbox = has_strangers and not trust and (scheduler is not None or _has_sandbox())
        return ContestOptions(
            seed, rules, move_seconds, jobs, scheduler, replace(limits, sandbox=sandbox)
        )

    with contest.handling_signals_and_errors():
        if only_check:
            with TemporaryDirectory(prefix="nlk-check-") as folder:
                field = read_field(entrants, out, Path(folder), least=1)
                checked = check.check(field, players, options_for(field))
            show_result(checked, check.report_lines(checked), as_json=as_json)
            sys.exit(1 if any(each.problem for each in checked.entrants) else 0)
        with TemporaryDirectory(prefix="nlk-bots-") as folder:
            field, anchor_name = read_field(entrants, out, Path(folder)), None
            if anchor:
                field, anchor_name = with_anchor(field, anchor)
            chosen = options_for(field)
            with open_results(out) as file:
                run = Tournament(
                    field, file, seats=players, games=games, anchor=anchor_name, options=chosen
                )
                run.play()
                summary = run.summary()
                show_result(summary, report_lines(summary), as_json=as_json)
                page, handouts = run.write_standings(summary), write_handouts(out, summary)
    click.echo(
        harmless(f"The page is {page}, and each entrant has a folder in {handouts}"), err=True
    )
    if not run.finished:
        click.echo("Run the same command to go on.", err=True)
        raise click.Abort
    if not summary.complete:
        raise click.ClickException("Every entrant was disqualified.")


def _has_sandbox() -> bool:
    """Return True, or False if the organiser agrees to do without. Raises click's exceptions."""
    problem = why_no_sandbox()
    if problem is None:
        return True
    danger = "Without it, an entrant can do all that you can, and can read the cards to come."
    if not at_terminal():
        raise click.ClickException(f"{problem} {danger} Give --trust to run them even so.")
    click.confirm(f"{problem}\n{danger} Run them even so?", abort=True, err=True)
    return False
