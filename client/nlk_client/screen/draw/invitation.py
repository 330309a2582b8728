"""Drawing the table together with the QR code of the host's page, which needs room made for it."""

from dataclasses import replace

from nlk_client.i18n import tr
from nlk_client.model.captions import between_games
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas, clip
from nlk_client.screen.draw.layout import Layout
from nlk_client.screen.draw.table import draw_table
from nlk_client.screen.frame import Frame
from nlk_client.text import tables
from nlk_client.text.qr_code import qr_lines
from nlk_client.text.style import wrap
from nlk_net.protocol.replies import TableInfo

_MIN_LOG_ROWS = 3


def draw_table_and_code(canvas: Canvas, layout: Layout, frame: Frame) -> Layout:
    """Draw the table, and between games the code if it fits. Return the layout that is left."""
    if not frame.web_address or frame.running:
        draw_table(canvas, layout, frame)
        return layout
    lines = qr_lines(frame.web_address)
    width, height = len(lines[0]), len(lines)
    felt, log, chat = layout.felt, layout.log, layout.chat

    if chat and width <= log.width and log.y + height + _MIN_LOG_ROWS <= chat.bottom:
        # The code heads the side column, and the log and the chat share the rest of it.
        draw_table(canvas, layout, frame)
        code = Box(log.x + (log.width - width) // 2, log.y, width, height)
        _draw_code(canvas, code, lines)
        rest = Box(log.x, code.bottom, log.width, chat.bottom - code.bottom)
        return replace(layout, log=rest, chat=None)

    if not chat and frame.table and felt.y + height <= log.bottom:
        # The code covers the right of the felt and of the log, which leaves no room for seats.
        code = Box(felt.right - width, felt.y, width, height)
        beside_code = Box(felt.x + 1, felt.y, code.x - felt.x - 2, felt.height)
        canvas.fill(felt, theme.FELT)
        _list_players(canvas, beside_code, frame, frame.table)
        _draw_code(canvas, code, lines)
        return replace(layout, log=log._replace(width=code.x - log.x - 2))

    draw_table(canvas, layout, frame)
    return layout


def _draw_code(canvas: Canvas, box: Box, lines: list[str]) -> None:
    for y, line in enumerate(lines, box.y):
        canvas.put(box.x, y, line, theme.QR_CODE)


def _list_players(canvas: Canvas, box: Box, frame: Frame, table: TableInfo) -> None:
    """Write what the table waits for, who sits at it and, if it fits, the page's address."""
    words = []
    for text, tone in between_games(frame):
        words += [(line, theme.TONES[tone]) for line in wrap(text, box.width)]
    players = [(row, theme.STRONG) for row in tables.player_rows(table, frame.style)]
    address = [(tr("Scan to join"), theme.GOLD)]
    if len(frame.web_address) <= box.width:  # A part of a link would be worse than none.
        address.append((frame.web_address, theme.GOLD))
    blank = ("", theme.PLAIN)
    lines = [*words, blank, *players, blank, *address]
    if len(lines) > box.height:
        lines = words[: box.height - len(players)] + players
    for y, (line, ink) in enumerate(lines, box.centred(1, len(lines)).y):
        canvas.put(box.x, y, clip(line, box.width), ink)
