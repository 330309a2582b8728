"""`nlk review`"""

import sys
from typing import TYPE_CHECKING

import click

from nlk_cli import options
from nlk_client.i18n import tr

if TYPE_CHECKING:
    from nlk_client.state.game import GameState


@click.command()
@click.argument("file", required=False)
@click.option("--seat", type=int, metavar="N", help="Whose moves, counted from 0. Default: yours.")
@click.option("--seed", metavar="TEXT", default="", help="Search with other random numbers.")
@click.option("--plain", is_flag=True, help="Print the review instead of stepping through it.")
@options.as_json
@options.pace()
@options.lang
def review(
    file: str | None, seat: int | None, seed: str, plain: bool, as_json: bool, pace: float
) -> None:
    """Find the moves that decided a finished game, and play on from them.

    FILE is a saved game, or its number in `nlk history`. The default is the latest.
    """
    import json

    import trio

    from nlk_cli.menu import at_terminal
    from nlk_cli.presenting import coach_in_lines, coach_on_screen, full_screen_possible
    from nlk_client.coach.review import Review
    from nlk_client.line.coaching import offer_to_play_on, report
    from nlk_client.scene.coaching import show_review
    from nlk_client.session.searcher import SearchProgress, ThreadSearcher
    from nlk_client.text.style import Style

    (game, own), seed = _read(file, seat), ascii(seed) if seed else ""
    if full_screen_possible() and not (plain or as_json):
        coach_on_screen(lambda board: show_review(board, game, remember=own, seed=seed), pace)
        return
    style = Style(sys.stdout.encoding)

    def warn(text: str) -> None:
        click.echo(style.text(text), err=True)

    def tell(progress: SearchProgress) -> None:
        if progress.compiling:
            warn(str(progress))
        elif sys.stderr.isatty():
            click.echo(style.text(str(progress)) + "\r", nl=False, err=True)

    try:
        done = trio.run(lambda: Review.of(game, ThreadSearcher(), tell, seed=seed))
    finally:
        if sys.stderr.isatty():
            click.echo(" " * 30 + "\r", nl=False, err=True)
    if own:
        done.remember(warn)
    click.echo(
        json.dumps(done.as_json()) if as_json else "\n".join(map(style.text, report(done, style)))
    )
    if at_terminal() and not as_json:
        coach_in_lines(lambda board: offer_to_play_on(board, done), pace)


def _read(file: str | None, seat: int | None) -> "tuple[GameState, bool]":
    """The game as that seat saw it, and whether it is the seat of whoever saved it."""
    from nlk_cli.saved_game import reading
    from nlk_client.state.game import GameState
    from nlk_net.game import Replay
    from nlk_net.game.record import decode

    with reading(file) as data:
        header, replay = decode(data, tr).header, Replay.from_record(data, tr)
    seat = header.seat if seat is None else seat
    if seat not in range(replay.game.players):
        seats = ", ".join(f"{n} {name}" for n, name in enumerate(replay.setup.names))
        raise click.ClickException(tr("Say whose moves, with --seat: {seats}.", seats=seats))
    game = GameState.of(replay, seat)
    game.levels = header.levels
    return game, seat == header.seat
