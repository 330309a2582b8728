"""The way through a review, which is the same in every client.

A review has an overview, and then a page for each mistake. From any page the player can play on
against bots or step through a line, and comes back to that page afterwards. Enter always moves
forward: it turns the page, and on the last page it closes the review.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from enum import Enum
from typing import TypeAlias

from nlk_client.coach import review_text
from nlk_client.coach.board import Stop, choose, play_on
from nlk_client.coach.lines import step_through_line
from nlk_client.coach.review import Judged, Review
from nlk_client.i18n import Phrase, later
from nlk_client.model.coaching import CoachBoard
from nlk_client.model.scene import Panel
from nlk_client.state.game import GameState
from nlk_client.text.style import Style
from nlk_net.text import mark

# It notes the mistakes for the player's statistics, and is given a way to warn them.
Remember: TypeAlias = Callable[[Review, Callable[[str], None]], Awaitable[None]]


class _Choice(Enum):
    SHOW_MISTAKES = mark("Show the mistakes")
    NEXT = mark("Next")
    PLAY_PHASE_TWO = mark("Play phase two again")
    PLAY_ON = mark("Play on")
    PLAYED_LINE = mark("Show why")
    BETTER_LINE = mark("Show better")
    BACK = mark("Back")
    CLOSE = mark("Close")


async def review_game(
    board: CoachBoard, game: GameState, remember: Remember | None, seed: str = ""
) -> None:
    """Analyse a finished game, and step through the result. Raises `Stop`."""
    board.set_up(game)
    try:
        with board.searching():
            review = await Review.of(game, board.searcher, board.tell_progress, seed=seed)
    except ValueError:
        problem = later("This game does not follow rules that this nlk knows.")
        await board.ask(problem, [later("Close")])
        return
    warnings: list[str] = []
    if remember:
        await remember(review, warnings.append)
    await step_through(board, review, tuple(warnings))


async def remember_in_file(review: Review, warn: Callable[[str], None]) -> None:
    review.remember(warn)


async def offer_to_step_through(board: CoachBoard, review: Review) -> None:
    """Offer the pages of a review that has been printed whole. Raises `Stop`."""
    answers = [later("Close"), later("Step through it, and play on")]
    if await board.ask(later("What next?"), answers) == 1:
        await step_through(board, review)


async def step_through(board: CoachBoard, review: Review, warnings: tuple[str, ...] = ()) -> None:
    """Show the review's pages until the player closes it. Raises `Stop`."""
    pages: list[Judged | None] = [None, *review.mistakes]
    place = 0
    while True:
        mistake = pages[place]
        _show_page(board, review, mistake, warnings)
        warnings = ()
        is_last = place == len(pages) - 1
        choices = _choices(mistake, is_last=is_last)
        default = choices.index(_Choice.CLOSE) if is_last else 0
        match await choose(board, "", choices, default):
            case _Choice.CLOSE:
                return
            case _Choice.SHOW_MISTAKES | _Choice.NEXT:
                place += 1
            case _Choice.BACK:
                place -= 1
            case _Choice.PLAY_PHASE_TWO | _Choice.PLAY_ON:
                with suppress(Stop):  # Going back from there leads to this page.
                    await _play_on(board, review, _step_of(review, mistake))
            case _Choice.PLAYED_LINE | _Choice.BETTER_LINE as choice:
                assert mistake
                verdict, start = mistake.verdict, review.replay.until(mistake.step)
                move = verdict.played if choice is _Choice.PLAYED_LINE else verdict.best
                with suppress(Stop):
                    await step_through_line(board, start, verdict.moves[move].line)


def _step_of(review: Review, mistake: Judged | None) -> int:
    """Return the number of moves before a page's position. The overview shows phase two's start."""
    return mistake.step if mistake else review.phase_two


def _show_page(
    board: CoachBoard, review: Review, mistake: Judged | None, warnings: tuple[str, ...]
) -> None:
    replay = review.replay.until(_step_of(review, mistake))
    board.set_up(GameState.of(replay, review.seat))
    board.scene.waiting = replay.game.to_move
    text = Phrase(_page_text, review, mistake, board.style, warnings)
    board.scene.panel = Panel(review_text.chart(review, mistake), text)


def _page_text(
    review: Review, mistake: Judged | None, style: Style, warnings: tuple[str, ...]
) -> str:
    if mistake:
        return "\n".join(review_text.mistake_text(review, mistake, style))
    return "\n".join([*review_text.overview(review), *warnings])


def _choices(mistake: Judged | None, *, is_last: bool) -> list[_Choice]:
    if mistake is None:
        choices = [_Choice.PLAY_PHASE_TWO, _Choice.CLOSE]
        return choices if is_last else [_Choice.SHOW_MISTAKES, *choices]
    choices = [] if is_last else [_Choice.NEXT]
    lines = [_Choice.PLAYED_LINE, _Choice.BETTER_LINE]
    return [*choices, *lines, _Choice.PLAY_ON, _Choice.BACK, _Choice.CLOSE]


async def _play_on(board: CoachBoard, review: Review, step: int) -> None:
    result = await play_on(board, review.replay.until(step), review.seat, review.levels)
    await board.ask(result, [later("Back to the review")])
