"""Drawing a whole scene, at any size of terminal."""

from dataclasses import replace

from nlk_client.i18n import tr
from nlk_client.scene.captions import between_games
from nlk_client.scene.scene import LogLine, Panel, Scene, Tone
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas
from nlk_client.screen.draw import bars
from nlk_client.screen.draw.hand import button_rows, draw_buttons, draw_hand
from nlk_client.screen.draw.invitation import draw_table_and_code
from nlk_client.screen.draw.layout import MIN_HEIGHT, MIN_WIDTH, Layout, lay_out
from nlk_client.screen.draw.panel import draw_panel
from nlk_client.state.game import GameState
from nlk_client.text.style import flow
from nlk_net.protocol.replies import TableInfo

_ROWS_KEPT_FOR_BUTTONS = 4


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
        _paint_panel(canvas, layout, scene, scene.panel)
        return canvas
    bars.draw_log(canvas, layout, scene)
    if scene.lesson:
        bars.draw_lesson(canvas, layout, scene)
    bars.draw_call(canvas, layout.call, scene)
    game = scene.running
    if game and game.seat is not None:
        _paint_hand_and_buttons(canvas, layout, scene, game, game.seat)
    else:
        _paint_scores_and_buttons(canvas, layout, scene)
    return canvas


def _paint_panel(canvas: Canvas, layout: Layout, scene: Scene, panel: Panel) -> None:
    """Give a page of a review all the room below and beside the felt."""
    felt, bottom = layout.felt, layout.keys.y
    below = Box(felt.x, felt.bottom, felt.width, bottom - felt.bottom)
    side = None
    if layout.chat:
        side = layout.log._replace(height=bottom - layout.log.y)
    draw_panel(canvas, below, side, scene, panel)


def _paint_hand_and_buttons(
    canvas: Canvas, layout: Layout, scene: Scene, game: GameState, seat: int
) -> None:
    if scene.prompt is not None and scene.prompt.view.phase == 2:
        # The choices are the cards themselves, so they need no buttons.
        draw_hand(canvas, layout, scene, game, seat)
        return
    area = layout.hand
    rows = len(button_rows(scene.choices, area.width - 4))
    above_buttons = area._replace(height=area.height - rows)
    draw_hand(canvas, replace(layout, hand=above_buttons), scene, game, seat)
    draw_buttons(canvas, Box(area.x, above_buttons.bottom, area.width, rows), scene)


def _paint_scores_and_buttons(canvas: Canvas, layout: Layout, scene: Scene) -> None:
    area = layout.hand
    if scene.table and _shows_scores(scene.table, scene.game):
        lines = _scores(scene.table, area.width - 2)[: area.height - _ROWS_KEPT_FOR_BUTTONS]
        for y, line in enumerate(lines, area.y + layout.hand_margin):
            canvas.put_centred(area, y, line.strip(), theme.PLAIN)
        used = layout.hand_margin + len(lines)
        area = Box(area.x, area.y + used, area.width, area.height - used)
    draw_buttons(canvas, area, scene)


def _shows_scores(table: TableInfo, game: GameState | None) -> bool:
    if game and game.ended:
        # While an ending is held in view, the table has not counted that game yet.
        return not table.playing
    return bool(table.standings)


def _scores(table: TableInfo, room: int) -> list[str]:
    if table.standings:
        scores = [
            tr("{name} {lost} of {games}", name=row.name, lost=row.losses, games=row.games)
            for row in table.standings
        ]
    else:
        # An older host keeps no standings.
        ranked = sorted(table.players, key=lambda player: player.losses)
        scores = [f"{player.name}: {player.losses}" for player in ranked]
    return flow(tr("Games lost:") + " ", scores, " · ", room)


def _paint_small(canvas: Canvas, scene: Scene) -> None:
    """Keep the game playable, with words and buttons, where a table does not fit."""
    width, height = canvas.width, canvas.height
    rows = min(len(button_rows(scene.choices, width - 4)), max(1, height // 3))
    buttons = Box(0, height - 1 - rows, width, rows)
    bars.draw_lines(canvas, Box(0, 1, width, buttons.y - 2), _lines_for_small_screen(scene))
    bars.draw_status(canvas, Box(0, 0, width, 1), scene)
    bars.draw_call(canvas, Box(0, buttons.y - 1, width, 1), scene)
    draw_buttons(canvas, buttons, scene)
    bars.draw_keys(canvas, Box(0, height - 1, width, 1), scene)


def _lines_for_small_screen(scene: Scene) -> list[LogLine]:
    game = scene.running
    lines = list(scene.log)
    if scene.chat and scene.chatting:
        lines = list(scene.chat)
    elif game is None:
        lines += between_games(scene)
    elif game.seat is not None:
        hand = scene.style.cards(game.sorted_hand(game.seat))
        lines.append(LogLine(f"{tr('Your hand:')} {hand}", Tone.STRONG))
    if scene.panel:
        lines += [LogLine(text, Tone.STRONG) for text in scene.panel.lines]
    if scene.lesson:
        lines.append(LogLine(scene.lesson, Tone.TALK))
    return lines
