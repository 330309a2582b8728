"""`nlk arena`"""

from pathlib import Path

import click

from nlk_cli import contest, options
from nlk_cli.help import Command
from nlk_cli.output import show_result
from nlk_lab.arena.report import report_lines
from nlk_lab.arena.run import Arena
from nlk_lab.runner.options import ContestOptions
from nlk_lab.runner.plan import Limits
from nlk_net.game.cards import MAX_PLAYERS


@click.command(
    cls=Command,
    examples=["nlk arena mybot.py", "nlk arena mybot.py hard --games 200 --save-losses lost"],
    groups={
        "The games": "--games --players --against --rule --seed",
        "Limits for the bots": "--move-seconds --memory --sandbox",
        "Where to play": "--jobs --scheduler",
        "The results": "--save-losses --json",
    },
    epilog=options.RULES_HELP,
)
@click.argument("sources", metavar="BOT...", nargs=-1, required=True, type=contest.ENTRANT)
@contest.games(1000, "How many games.")
@options.players("Seats. Default: one for each BOT, and at least 4.")
@contest.against
@click.option(
    "--save-losses",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="DIR",
    help="Save the games that the first BOT loses, for `nlk review` and `nlk retry`.",
)
@contest.sandbox
@contest.shared_options
def arena(
    sources: tuple[str, ...],
    games: int,
    players: int | None,
    against: tuple[str, ...],
    sandbox: bool,
    save_losses: Path | None,
    seed: str | None,
    jobs: int | None,
    rules: dict[str, object],
    move_seconds: float,
    memory: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Measure bots against each other at one table.

    A BOT is a level (easy, normal, hard, expert), a Python file, or cmd:COMMAND, which is started
    as for `nlk check`, with no shell. Without --sandbox, bots can do all that you can.
    """
    if len(sources) > MAX_PLAYERS:
        problem = f"A table seats at most {MAX_PLAYERS} bots, not {len(sources)}."
        raise click.UsageError(f"{problem} `nlk tournament` takes more.")
    if players and players < len(sources):
        raise click.UsageError(f"--players {players} is too few seats for {len(sources)} bots.")
    if save_losses:
        _make_losses_folder(save_losses)

    limits = Limits(
        sandbox=sandbox,
        memory_mib=memory,
        hidden=(str(save_losses.resolve()),) if save_losses else (),
    )
    with contest.handling_signals_and_errors():
        run = Arena(
            sources,
            against=against,
            seats=players,
            games=games,
            losses_folder=save_losses,
            options=ContestOptions(seed, rules, move_seconds, jobs, scheduler, limits),
        )
        try:
            run.play()
        finally:
            # The results are shown even after an error, so that an hour's games are not lost.
            if run.tally.games:
                summary = run.tally.summary()
                show_result(summary, report_lines(summary), as_json=as_json)
    if saved := run.saved_losses:
        click.echo(f"Saved {len(saved)} lost games. Try: nlk review {saved[0]}", err=True)
    if run.tally.games == 0:
        click.echo("Stopped before any game had ended.", err=True)
    if run.tally.games < games:
        raise click.Abort


def _make_losses_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem = f"Cannot make the folder {folder}: {error.strerror}."
        raise click.ClickException(f"{problem} Give --save-losses another.") from None
