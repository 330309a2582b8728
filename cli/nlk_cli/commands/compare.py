"""`nlk compare`"""

import click

from nlk_cli import contest, options
from nlk_cli.help import Command
from nlk_cli.output import show_result
from nlk_lab.compare.report import report_lines
from nlk_lab.compare.run import Comparison
from nlk_lab.runner.options import ContestOptions
from nlk_lab.runner.plan import Limits
from nlk_net.game.cards import MIN_PLAYERS


def _margin(text: str) -> float:
    """Return a margin as a fraction. "2%", "2" and "0.02" all mean the same."""
    problem = f"{text!r} is not a margin from 0.05% to 25%, such as 2% or 0.02."
    try:
        margin = float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        raise ValueError(problem) from None
    if "%" in text or margin >= 1:
        margin /= 100
    if not 0.0005 <= margin <= 0.25:
        raise ValueError(problem)
    return margin


@click.command(
    cls=Command,
    examples=["nlk compare new.py old.py"],
    groups={
        "The verdict": "--margin --games --json",
        "The games": "--players --against --rule --seed",
        "Limits for the bots": "--move-seconds --memory --sandbox",
        "Where to play": "--jobs --scheduler",
    },
    epilog=options.RULES_HELP,
)
@click.argument("new", type=contest.ENTRANT, metavar="NEW")
@click.argument("old", type=contest.ENTRANT, metavar="OLD")
@click.option(
    "--margin",
    type=options.Parsed("share", _margin),
    default="2%",
    show_default=True,
    help="Loss rates that are closer than this count as the same.",
)
@contest.games(100_000, "Give up after this many, of both bots together.", least=2)
@options.players("Seats. Default: 4.", default=MIN_PLAYERS)
@contest.against
@contest.sandbox
@contest.shared_options
def compare(
    new: str,
    old: str,
    margin: float,
    games: int,
    players: int,
    against: tuple[str, ...],
    sandbox: bool,
    seed: str | None,
    jobs: int | None,
    rules: dict[str, object],
    move_seconds: float,
    memory: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Say whether one bot is better than another, and stop as soon as that is known.

    NEW and OLD are bots as for `nlk arena`. The verdict is better, worse, same or undecided.
    """
    limits = Limits(sandbox=sandbox, memory_mib=memory)
    with contest.handling_signals_and_errors():
        run = Comparison(
            new,
            old,
            against=against,
            seats=players,
            margin=margin,
            max_games=games,
            options=ContestOptions(seed, rules, move_seconds, jobs, scheduler, limits),
        )
        try:
            run.play()
        finally:
            if run.games or run.finished:
                summary = run.summary()
                show_result(summary, report_lines(summary), as_json=as_json)
    if not run.finished:
        raise click.Abort
