"""A scene, drawn at any size."""

from dataclasses import replace

from nlk_client.i18n import tr
from nlk_client.scene.captions import between_games
from nlk_client.scene.scene import LogLine, Scene, Tone
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas
from nlk_client.screen.draw import bars
from nlk_client.screen.draw.hand import button_rows, draw_buttons, draw_hand
from nlk_client.screen.draw.invitation import draw_table_and_code
from nlk_client.screen.draw.layout import MIN_HEIGHT, MIN_WIDTH, Layout, lay_out
from nlk_client.screen.draw.panel import draw_panel
from nlk_client.text.style import flow
from nlk_net.protocol.replies import TableInfo


def paint(scene: Scene, width: int, height: int) -> Canvas:
    canvas = Canvas(width, height, theme.ROOM)
    if width < MIN_WIDTH or height < MIN_HEIGHT:
        _paint_small(canvas, scene)
        return canvas
    layout = lay_out(width, height, open_hands=scene.open_hands)
    bars.draw_status(canvas, layout.status, scene)
    layout = draw_table_and_code(canvas, layout, scene)
    bars.draw_keys(canvas, layout.keys, scene)
    if scene.panel:
        felt, side = (
            layout.felt,
            layout.chat and layout.log._replace(height=layout.keys.y - layout.log.y),
        )
        below = Box(felt.x, felt.bottom, felt.width, layout.keys.y - felt.bottom)
        draw_panel(canvas, below, side, scene, scene.panel)
        return canvas
    bars.draw_log(canvas, layout, scene)
    if scene.lesson:
        bars.draw_lesson(canvas, layout, scene)
    bars.draw_call(canvas, layout.call, scene)
    _paint_bottom(canvas, layout, scene)
    return canvas


def _paint_bottom(canvas: Canvas, layout: Layout, scene: Scene) -> None:
    game, area = scene.running, layout.hand
    holds_moves = scene.prompt is not None and scene.prompt.view.phase == 2
    if game and game.seat is not None:
        rows = 0 if holds_moves else len(button_rows(scene.choices, area.width - 4))
        draw_hand(
            canvas,
            replace(layout, hand=area._replace(height=area.height - rows)),
            scene,
            game,
            game.seat,
        )
        if rows:
            draw_buttons(canvas, Box(area.x, area.bottom - rows, area.width, rows), scene)
        return
    table, ended = scene.table, scene.game and scene.game.ended
    # While an ending is held, the table has not counted that game yet.
    if table and (table.standings or ended) and not (ended and table.playing):
        lines = _scores(table, area.width - 2)[: area.height - 4]
        for y, line in enumerate(lines, area.y + layout.big):
            canvas.put_centred(area, y, line.strip(), theme.PLAIN)
        used = len(lines) + layout.big
        area = Box(area.x, area.y + used, area.width, area.height - used)
    draw_buttons(canvas, area, scene)


def _scores(table: TableInfo, room: int) -> list[str]:
    if table.standings:
        scores = (
            tr("{name} {lost} of {games}", name=s.name, lost=s.losses, games=s.games)
            for s in table.standings
        )
        return flow(tr("Games lost:") + " ", scores, " · ", room)
    # An older host keeps no standings.
    ranked = sorted(table.players, key=lambda player: player.losses)
    return flow(tr("Games lost:") + " ", (f"{p.name}: {p.losses}" for p in ranked), " · ", room)


def _paint_small(canvas: Canvas, scene: Scene) -> None:
    """Too small for a table, but still playable: words and buttons."""
    width, height, game = canvas.width, canvas.height, scene.running
    log_lines = list(scene.log)
    if scene.chat and scene.chatting:
        log_lines = list(scene.chat)
    elif game is None:
        log_lines += between_games(scene)
    elif game.seat is not None:
        hand = scene.style.cards(game.sorted_hand(game.seat))
        log_lines.append(LogLine(f"{tr('Your hand:')} {hand}", Tone.STRONG))
    log_lines += [LogLine(text, Tone.STRONG) for text in (scene.panel.lines if scene.panel else ())]
    if scene.lesson:
        log_lines.append(LogLine(scene.lesson, Tone.TALK))
    rows = min(len(button_rows(scene.choices, width - 4)), max(1, height // 3))
    buttons = Box(0, height - 1 - rows, width, rows)
    bars.draw_lines(canvas, Box(0, 1, width, buttons.y - 2), log_lines)
    bars.draw_status(canvas, Box(0, 0, width, 1), scene)
    bars.draw_call(canvas, Box(0, buttons.y - 1, width, 1), scene)
    draw_buttons(canvas, buttons, scene)
    bars.draw_keys(canvas, Box(0, height - 1, width, 1), scene)
