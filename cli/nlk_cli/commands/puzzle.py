"""`nlk puzzle`"""

from functools import partial
from random import Random

import click

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.presenting import coach_in_lines, coach_on_screen, full_screen_possible
from nlk_cli.saved_game import read_history
from nlk_client.coach.progress import ScoresInFile
from nlk_client.coach.puzzles import give_puzzles, lost_among


@click.command(cls=Command, examples=["nlk puzzle --count 5"])
@click.option("--count", type=click.IntRange(min=1), metavar="N", help="Stop after this many.")
@click.option(
    "--depth",
    type=click.IntRange(1, 6),
    metavar="N",
    help="Only generated ones, about this deep. Default: deeper as your streak grows.",
)
@click.option("--seed", metavar="TEXT", help="Generate the same puzzles again.")
@options.whose_games
@options.pace()
@options.plain
@options.lang
def puzzle(
    count: int | None,
    depth: int | None,
    seed: str | None,
    name: str | None,
    pace: float,
    plain: bool,
) -> None:
    """Find the one way out of an endgame. Those from your lost games come first."""
    # `ascii` makes any text fit for a seed, even one that was typed in another encoding.
    random = Random() if seed is None else Random(ascii(seed))
    games = [] if depth else read_history(name).played
    work = partial(
        give_puzzles,
        lost_games=partial(lost_among, games),
        scores=ScoresInFile(),
        random=random,
        number=count,
        depth=depth,
    )
    if plain or not full_screen_possible():
        coach_in_lines(work, pace)
        return
    score = coach_on_screen(work, pace)
    if count and score:  # The screen is gone, so the score is left in the terminal.
        click.echo(score)
