"""`nlk compare`"""

import click

from nlk_cli import contest, options
from nlk_net.game import Rules
from nlk_net.game.cards import MIN_PLAYERS


def _margin(text: str) -> float:
    try:
        number = float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        number = 0
    margin = number / 100 if "%" in text or number >= 1 else number
    if not 0.0005 <= margin <= 0.25:
        raise ValueError(f"{text!r} is not a margin from 0.05% to 25%, such as 2% or 0.02.")
    return margin


@click.command(epilog=options.RULES_HELP)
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
@contest.shared_options
def compare(
    new: str,
    old: str,
    margin: float,
    games: int,
    players: int,
    against: str,
    seed: str | None,
    jobs: int | None,
    rules: dict[str, object],
    move_seconds: float,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Say whether one bot is better than another, and stop as soon as that is known.

    NEW and OLD are bots as for `nlk arena`. The verdict is better, worse, same or undecided.
    """
    import secrets

    from nlk_lab.compare.run import Comparison, entrants_for, report
    from nlk_lab.runner.plan import Plan, entrant_for
    from nlk_lab.runner.run import Where

    with contest.contest():
        plan = Plan(
            entrants=entrants_for(
                entrant_for(new), entrant_for(old), entrant_for(against), players
            ),
            seats=players,
            seed=secrets.token_hex(3) if seed is None else seed,
            rules=Rules().with_options(rules),
            move_seconds=move_seconds or float("inf"),
            anonymous=True,
        )
        run = Comparison(plan, margin, games)
        try:
            run.play(Where(jobs, scheduler))
        finally:
            if run.games or run.finished:
                contest.show(summary := run.summary(), report(summary), as_json=as_json)
    if not run.finished:
        raise click.Abort
