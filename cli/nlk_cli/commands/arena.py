"""`nlk arena`"""

from pathlib import Path

import click

from nlk_cli import contest, options
from nlk_net.game import Rules
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS


@click.command(epilog=options.RULES_HELP)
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
@contest.shared_options
def arena(
    sources: tuple[str, ...],
    games: int,
    players: int | None,
    against: str,
    save_losses: Path | None,
    seed: str | None,
    jobs: int | None,
    rules: dict[str, object],
    move_seconds: float,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Measure bots against each other at one table.

    A BOT is a level (easy, normal, hard, expert), a Python file, or cmd:COMMAND, which is started
    as for `nlk check`, with no shell. Bots are not sandboxed: they can do all that you can.
    """
    if len(sources) > MAX_PLAYERS:
        problem = f"A table seats at most {MAX_PLAYERS} bots, not {len(sources)}."
        raise click.UsageError(f"{problem} `nlk tournament` takes more.")
    if players and players < len(sources):
        raise click.UsageError(f"--players {players} is too few seats for {len(sources)} bots.")

    import secrets
    from dataclasses import replace

    from nlk_lab.arena.report import report
    from nlk_lab.arena.run import Arena
    from nlk_lab.runner.plan import Plan, entrant_for
    from nlk_lab.runner.run import Where

    if save_losses:
        try:
            save_losses.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            problem = f"Cannot make the folder {save_losses}: {error.strerror}."
            raise click.ClickException(f"{problem} Give --save-losses another.") from None
    with contest.contest():
        seats = players or max(len(sources), MIN_PLAYERS)
        fillers = [replace(entrant_for(against), filler=True)] * (seats - len(sources))
        plan = Plan(
            entrants=(*map(entrant_for, sources), *fillers),
            seats=seats,
            seed=secrets.token_hex(3) if seed is None else seed,
            rules=Rules().with_options(rules),
            move_seconds=move_seconds or float("inf"),
            keep_losses=save_losses is not None,
        )
        run = Arena(plan, games, save_losses)
        try:
            run.play(Where(jobs, scheduler))
        finally:
            if run.tally.games:  # even after an error, an hour's games are not lost
                contest.show(summary := run.tally.summary(), report(summary), as_json=as_json)
    if run.saved:
        click.echo(f"Saved {len(run.saved)} lost games. Try: nlk review {run.saved[0]}", err=True)
    if run.tally.games < games:
        if not run.tally.games:
            click.echo("Stopped before any game had ended.", err=True)
        raise click.Abort
