"""Drawing a page of a review: the chart, the words and the buttons."""

from nlk_client.coach.board import Chart
from nlk_client.i18n import tr
from nlk_client.model.notices import LogLine, Tone
from nlk_client.model.scene import Panel
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas
from nlk_client.screen.draw.bars import draw_lines, rows_needed
from nlk_client.screen.draw.hand import button_rows, draw_buttons
from nlk_client.screen.frame import Frame
from nlk_client.text import chart

_HEADING_LINES = 2
_MIN_CHART_ROWS, _MAX_CHART_ROWS = 2, 8
_MIN_CHART_ROWS_WITH_TITLE = 5


def draw_panel(canvas: Canvas, area: Box, side: Box | None, frame: Frame, panel: Panel) -> None:
    """Draw the buttons at the bottom of the area, and the chart in the rows that are left.

    The words go to the `side` if there is one, and otherwise between the two.
    """
    rows = len(button_rows(frame.choices, area.width - 4))
    draw_buttons(canvas, Box(area.x, area.bottom - rows, area.width, rows), frame)
    area = Box(area.x + 1, area.y, area.width - 2, area.height - rows)

    lines = [LogLine(text, Tone.STRONG) for text in panel.lines[:_HEADING_LINES]]
    lines += [LogLine(text, Tone.QUIET) for text in panel.lines[_HEADING_LINES:]]
    if side:
        height = min(side.height, rows_needed(lines, side.width))
        draw_lines(canvas, side._replace(height=height), lines)
    else:
        height = min(area.height, rows_needed(lines, area.width))
        draw_lines(canvas, Box(area.x, area.bottom - height, area.width, height), lines)
        area = area._replace(height=area.height - height)
    if panel.chart:
        _draw_chart(canvas, area, frame, panel.chart)


def _draw_chart(canvas: Canvas, box: Box, frame: Frame, curve: Chart) -> None:
    """Draw the bars, with a title above if it fits, and a row of numbered markers below."""
    values, marks, current = curve
    height = min(box.height - 1, _MAX_CHART_ROWS)
    if height < _MIN_CHART_ROWS:
        return
    top = box.y
    if height >= _MIN_CHART_ROWS_WITH_TITLE:
        canvas.put(box.x, top, tr("Your chance of losing"), theme.FAINT)
        top += 1
        height = min(box.height - 2, height)
    for y, line in enumerate(chart.bars(values, box.width, height, frame.style), top):
        x = canvas.put(box.x, y, line[: chart.AXIS], theme.FAINT)
        canvas.put(x, y, line[chart.AXIS :], theme.ATTACK)

    labels = {}
    for number, place in enumerate(marks, 1):
        pointed_at = current is None or current == place
        labels[place] = f"▲{number}" if pointed_at else str(number)
    canvas.put(box.x, top + height, chart.markers(labels, len(values), box.width), theme.GOLD)
