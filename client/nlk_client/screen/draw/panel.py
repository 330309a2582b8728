"""Drawing a page of a review: the chart, the words and the buttons."""

from nlk_client.i18n import tr
from nlk_client.scene.scene import LogLine, Panel, Scene, Tone
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas
from nlk_client.screen.draw.bars import draw_lines
from nlk_client.screen.draw.hand import button_rows, draw_buttons
from nlk_client.text import chart
from nlk_client.text.style import wrap

_TALLEST_CHART = 8


def draw_panel(canvas: Canvas, area: Box, side: Box | None, scene: Scene, panel: Panel) -> None:
    """The words go to the `side` if there is one. The chart gets the rows that are left."""
    rows = len(button_rows(scene.choices, area.width - 4))
    draw_buttons(canvas, Box(area.x, area.bottom - rows, area.width, rows), scene)
    area = Box(area.x + 1, area.y, area.width - 2, area.height - rows)
    lines = [
        LogLine(text, Tone.STRONG if n < 2 else Tone.QUIET) for n, text in enumerate(panel.lines)
    ]
    words = side or area
    height = min(words.height, sum(len(wrap(text, words.width)) for text in panel.lines))
    draw_lines(
        canvas, words._replace(y=side.y if side else area.bottom - height, height=height), lines
    )
    _draw_chart(canvas, area._replace(height=area.height - (0 if side else height)), scene, panel)


def _draw_chart(canvas: Canvas, box: Box, scene: Scene, panel: Panel) -> None:
    values, marks, current = panel.chart
    if (height := min(box.height - 1, _TALLEST_CHART)) < 2:
        return
    if height > 4:
        canvas.put(box.x, box.y, tr("Your chance of losing"), theme.FAINT)
        box, height = box._replace(y=box.y + 1), min(box.height - 2, height)
    for y, line in enumerate(chart.bars(values, box.width, height, scene.style), box.y):
        x = canvas.put(box.x, y, line[: chart.AXIS], theme.FAINT)
        canvas.put(x, y, line[chart.AXIS :], theme.ATTACK)
    labels = {
        place: f"▲{n}" if current in (None, place) else str(n) for n, place in enumerate(marks, 1)
    }
    canvas.put(box.x, box.y + height, chart.markers(labels, len(values), box.width), theme.GOLD)
