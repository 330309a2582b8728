"""`nlk review`"""

import json
import sys

import click
import trio

from nlk_cli import options
from nlk_cli.help import Command
from nlk_cli.menu import at_terminal
from nlk_cli.output import output_style, show_lines, warn
from nlk_cli.presenting import coach_in_lines, coach_on_screen, full_screen_possible
from nlk_cli.saved_game import reading
from nlk_client.coach import review_text
from nlk_client.coach.review import Review
from nlk_client.i18n import tr
from nlk_client.line.review import report
from nlk_client.model.review import offer_to_step_through, remember_in_file, review_game
from nlk_client.session.searcher import SearchProgress, ThreadSearcher
from nlk_client.state.game import GameState
from nlk_client.text.names import player_name
from nlk_net.game.record import Record
from nlk_net.game.replay import check_record

_PROGRESS_WIDTH = 30


@click.command(cls=Command, examples=["nlk review", "nlk review 2 --plain"])
@click.argument("file", required=False)
@click.option("--seat", type=int, metavar="N", help="Whose moves, counted from 0. Default: yours.")
@click.option("--seed", metavar="TEXT", default="", help="Search with other random numbers.")
@click.option("--plain", is_flag=True, help="Print the review instead of stepping through it.")
@options.whose_games
@options.as_json
@options.pace()
@options.lang
def review(
    file: str | None,
    seat: int | None,
    seed: str,
    plain: bool,
    name: str | None,
    as_json: bool,
    pace: float,
) -> None:
    """Find the moves that decided a finished game, and play on from them.

    FILE is a saved game, or its number in `nlk history`. The default is your latest.
    """
    game, is_own = _read(file, name, seat)
    if seed:
        seed = ascii(seed)  # Any text is then fit for a seed, even one in another encoding.
    remember = remember_in_file if is_own else None
    if full_screen_possible() and not (plain or as_json):
        coach_on_screen(lambda board: review_game(board, game, remember, seed), pace)
        return
    reviewed = _search(game, seed)
    if is_own:
        reviewed.remember(warn)
    if as_json:
        click.echo(json.dumps(review_text.as_json(reviewed)))
        return
    heading = tr("These are the moves of {name}.", name=player_name(game.names[reviewed.seat]))
    show_lines([heading, *report(reviewed, output_style())])
    if at_terminal():
        coach_in_lines(lambda board: offer_to_step_through(board, reviewed), pace)


def _search(game: GameState, seed: str) -> Review:
    """Review a game. A terminal is shown the progress, on one line that is wiped at the end."""
    style = output_style()

    def show_progress(progress: SearchProgress) -> None:
        if progress.compiling:
            warn(str(progress))
        elif sys.stderr.isatty():
            click.echo(style.text(str(progress)) + "\r", nl=False, err=True)

    try:
        return trio.run(lambda: Review.of(game, ThreadSearcher(), show_progress, seed=seed))
    finally:
        if sys.stderr.isatty():
            click.echo(" " * _PROGRESS_WIDTH + "\r", nl=False, err=True)


def _has_all_own_moves(record: Record) -> bool:
    return record.has_all_moves_of(record.header.seat)


def _read(file: str | None, name: str | None, seat: int | None) -> tuple[GameState, bool]:
    """Return the game as a seat saw it, and whether that is the seat of whoever saved it."""
    with reading(file, name, suits=_has_all_own_moves) as record:
        replay = check_record(record, tr)
    header = record.header
    if seat is None:
        seat = header.seat
    if seat is None or seat not in range(replay.game.players):
        seats = ", ".join(f"{n} {name}" for n, name in enumerate(replay.setup.names))
        raise click.ClickException(tr("Say whose moves, with --seat: {seats}.", seats=seats))
    if not record.has_all_moves_of(seat):
        problem = tr(
            "This record stops while {name} still holds cards, so it cannot be reviewed. "
            "`nlk replay` shows it.",
            name=replay.setup.names[seat],
        )
        raise click.ClickException(problem)
    game = GameState.of(replay, seat)
    game.levels = header.levels
    return game, seat == header.seat
