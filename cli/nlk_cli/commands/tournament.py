"""`nlk tournament`"""

from pathlib import Path

import click

from nlk_cli import contest, options
from nlk_net.game import Rules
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
    import secrets

    from nlk_lab.runner.plan import Entrant, Plan
    from nlk_lab.runner.run import Where
    from nlk_lab.tournament import report
    from nlk_lab.tournament.entrants import read_entries
    from nlk_lab.tournament.page import page
    from nlk_lab.tournament.results_file import FORMAT, VERSION, Header, open_results
    from nlk_lab.tournament.run import Tournament

    out, chosen = out or Path(f"{entrants.resolve().stem}-results"), Rules().with_options(rules)
    with contest.contest():
        entries = read_entries(entrants)
        with open_results(out) as file:
            # Long, so that no entrant can find it by trying.
            earlier = file.header.seed if file.header else secrets.token_hex(8)
            seed = earlier if seed is None else harmless(seed)
            settings = seed, games, players, chosen.options(), move_seconds or None
            file.begin(Header(FORMAT, VERSION, *settings, {e.name: e.fingerprint for e in entries}))
            plan = Plan(
                entrants=(*(e.entrant for e in entries), *[Entrant("normal")] * (players - 1)),
                seats=players,
                seed=seed,
                rules=chosen,
                move_seconds=move_seconds or float("inf"),
                anonymous=True,
                disqualifies=True,
            )
            run = Tournament(plan, entries, games, file, out)
            run.play(Where(jobs, scheduler))
    tally = run.tally
    played = tally.completed, tally.completed >= games, players, seed, chosen.options()
    summary = report.Summary(tally.standings(), *played, tally.forfeits)
    contest.show(summary, report.lines(summary), as_json=as_json)
    (out / "standings.csv").write_bytes(report.as_csv(summary))
    (out / "standings.html").write_bytes(page(summary, tally.lost_beside))
    click.echo(harmless(f"The page is {out / 'standings.html'}"), err=True)
    if not run.finished:
        click.echo("Run the same command to go on.", err=True)
        raise click.Abort
    if not summary.complete:
        raise click.ClickException("Every entrant was disqualified.")
