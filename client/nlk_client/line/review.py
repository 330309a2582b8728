"""A review's chart in lines, and a whole review as a report to print."""

from collections.abc import Iterator

from nlk_client.coach import review_text
from nlk_client.coach.board import Chart
from nlk_client.coach.review import Review
from nlk_client.i18n import tr
from nlk_client.line.board import board
from nlk_client.state.game import Aids, GameState
from nlk_client.text import chart
from nlk_client.text.style import WIDTH, Style, wrap

_CHART_ROWS = 6


def chart_lines(curve: Chart, style: Style) -> list[str]:
    labels = {place: f"^{number}" for number, place in enumerate(curve.marks, 1)}
    return [
        tr("Your chance of losing") + ":",
        *chart.bars(curve.values, WIDTH, _CHART_ROWS, style),
        chart.markers(labels, len(curve.values), WIDTH),
    ]


def report(review: Review, style: Style) -> Iterator[str]:
    yield from chart_lines(review_text.chart(review), style)
    for text in review_text.overview(review):
        yield from wrap(text, WIDTH)
    for mistake in review.mistakes:
        yield ""
        position = GameState.of(review.replay.until(mistake.step), review.seat)
        yield from board(position, style, Aids.ALL)
        for text in review_text.mistake_text(review, mistake, style):
            yield from wrap(text, WIDTH)
