"""`nlk arena`"""

import signal
from pathlib import Path

import click

from nlk_cli import options
from nlk_net.game import Rules
from nlk_net.game.cards import MAX_PLAYERS

_ENTRANT = options.Parsed("BOT", lambda text: text if text[:4] == "cmd:" else options.BOT(text))


@click.command(epilog=options.RULES_HELP)
@click.argument("sources", metavar="BOT...", nargs=-1, required=True, type=_ENTRANT)
@click.option(
    "--games",
    type=click.IntRange(1, 10**8),
    metavar="N",
    default=1000,
    help="How many games. Default: 1000.",
)
@click.option("--seed", metavar="TEXT", help="Repeat a run. Default: a new seed, which is shown.")
@click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Processes. Default: one a core."
)
@options.rule("A house rule.")
@options.seconds(
    "--move-seconds", 5, "A bot that takes longer over a move forfeits the game; 0 for no limit."
)
@click.option(
    "--save-losses",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="DIR",
    help="Save the games that the first BOT loses, for `nlk replay`.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
@options.as_json
def arena(
    sources: tuple[str, ...],
    games: int,
    seed: str | None,
    jobs: int | None,
    rules: dict[str, object],
    move_seconds: float,
    save_losses: Path | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Measure bots against each other over many games.

    A BOT is a level (easy, normal, hard, expert), a Python file, or cmd:COMMAND, which is started
    as for `nlk check`. Fewer than four are joined by normal bots. Bots are not sandboxed: they can
    do all that you can.
    """
    if len(sources) > MAX_PLAYERS:
        raise click.UsageError(f"A table seats at most {MAX_PLAYERS} bots, not {len(sources)}.")

    import json
    import secrets

    import msgspec

    from nlk_cli.running import reporting_bot_errors, terminate_on_hang_up
    from nlk_lab.arena.plan import Plan, entrants_for
    from nlk_lab.arena.results import ArenaError
    from nlk_lab.arena.run import Run, report
    from nlk_lab.processes import CannotRun

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    terminate_on_hang_up()
    if save_losses:
        try:
            save_losses.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            problem = f"Cannot make the folder {save_losses}: {error.strerror}."
            raise click.ClickException(f"{problem} Give --save-losses another.") from None
    run = None
    try:
        with reporting_bot_errors():
            plan = Plan(
                entrants=entrants_for(sources),
                games=games,
                seed=secrets.token_hex(3) if seed is None else seed,
                rules=Rules().with_options(rules),
                move_seconds=move_seconds or float("inf"),
                keep_losses=save_losses is not None,
            )
            run = Run(plan, save_losses)
            run.follow(jobs, scheduler)
    except (ArenaError, CannotRun) as error:
        raise click.ClickException(str(error)) from None
    finally:
        if run and run.tally.games:  # even after an error, an hour's games are not lost
            summary = run.tally.summary()
            lines = [json.dumps(msgspec.to_builtins(summary))] if as_json else report(summary)
            click.echo("\n".join(lines))
    if run.saved:
        click.echo(f"Saved {len(run.saved)} lost games. Try: nlk replay {run.saved[0]}", err=True)
    if run.tally.games < games:
        if not run.tally.games:
            click.echo("Stopped before any game had ended.", err=True)
        raise click.Abort
