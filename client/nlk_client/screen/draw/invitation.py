"""The lobby of a host with a page, which makes room for its QR code."""

from dataclasses import replace

from nlk_client.i18n import tr
from nlk_client.scene.captions import between_games
from nlk_client.scene.scene import Scene
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas, clip
from nlk_client.screen.draw.layout import Layout
from nlk_client.screen.draw.table import draw_table
from nlk_client.text import tables
from nlk_client.text.qr_code import qr_lines
from nlk_client.text.style import wrap
from nlk_net.protocol.replies import TableInfo


def draw_table_and_code(canvas: Canvas, layout: Layout, scene: Scene) -> Layout:
    """Returns the layout that is left for the rest. A code that does not fit is left out."""
    felt, log, table = layout.felt, layout.log, scene.table
    lines = qr_lines(scene.web_address) if scene.web_address and not scene.running else [""]
    width, height = len(lines[0]), len(lines)
    if layout.chat and 0 < width <= log.width and log.y + height + 3 <= layout.chat.bottom:
        draw_table(canvas, layout, scene)
        code = Box(log.x + (log.width - width) // 2, log.y, width, height)
        rest = Box(log.x, code.bottom, log.width, layout.chat.bottom - code.bottom)
        layout = replace(layout, log=rest, chat=None)
    elif table and width and not layout.chat and felt.y + height <= log.bottom:
        code = Box(felt.right - width, felt.y, width, height)
        canvas.fill(felt, theme.FELT)
        _list_players(
            canvas, Box(felt.x + 1, felt.y, code.x - felt.x - 2, felt.height), scene, table
        )
        layout = replace(layout, log=log._replace(width=code.x - log.x - 2))
    else:
        draw_table(canvas, layout, scene)
        return layout
    for y, line in enumerate(lines, code.y):
        canvas.put(code.x, y, line, theme.QR_CODE)
    return layout


def _list_players(canvas: Canvas, box: Box, scene: Scene, table: TableInfo) -> None:
    """In place of the seats, for which there is no room."""
    players = [(row, theme.STRONG) for row in tables.player_rows(table, scene.style)]
    words = [
        (line, theme.TONES[tone])
        for text, tone in between_games(scene)
        for line in wrap(text, box.width)
    ]
    address = [(tr("Scan to join"), theme.GOLD), (scene.web_address, theme.GOLD)]
    gap = [("", theme.PLAIN)]
    lines = words + gap + players + gap + address
    if len(lines) > box.height:
        lines = words[: box.height - len(players)] + players
    for y, (line, ink) in enumerate(lines, box.y + (box.height - len(lines)) // 2):
        canvas.put(box.x, y, clip(line, box.width), ink)
