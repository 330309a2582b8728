"""Drawing a whole frame, at any size of terminal."""

from dataclasses import replace

from nlk_client.i18n import tr
from nlk_client.model.captions import between_games
from nlk_client.model.notices import LogLine, Remark, Tone
from nlk_client.model.scene import Panel
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas
from nlk_client.screen.draw import bars
from nlk_client.screen.draw.hand import button_rows, draw_buttons, draw_hand
from nlk_client.screen.draw.invitation import draw_table_and_code
from nlk_client.screen.draw.layout import MIN_HEIGHT, MIN_WIDTH, Layout, lay_out
from nlk_client.screen.draw.panel import draw_panel
from nlk_client.screen.frame import Frame
from nlk_client.state.game import GameState
from nlk_client.text.names import player_name
from nlk_client.text.style import flow
from nlk_net.protocol.replies import TableInfo

_ROWS_KEPT_FOR_BUTTONS = 4


def paint(frame: Frame, width: int, height: int) -> Canvas:
    canvas = Canvas(width, height, theme.ROOM)
    if width < MIN_WIDTH or height < MIN_HEIGHT:
        _paint_small(canvas, frame)
        return canvas
    layout = lay_out(width, height, open_hands=frame.open_hands)
    bars.draw_status(canvas, layout.status, frame)
    layout = draw_table_and_code(canvas, layout, frame)
    bars.draw_keys(canvas, layout.keys, frame)
    if frame.panel:
        _paint_panel(canvas, layout, frame, frame.panel)
        return canvas
    bars.draw_log(canvas, layout, frame)
    if frame.lesson and (layout.chat or not _ends_with_remark(frame)):
        bars.draw_lesson(canvas, layout, frame)
    if frame.warning:
        bars.draw_warning(canvas, layout, frame)
    bars.draw_call(canvas, layout.call, frame)
    game = frame.running
    if game and game.seat is not None:
        _paint_hand_and_buttons(canvas, layout, frame, game, game.seat)
    else:
        _paint_scores_and_buttons(canvas, layout, frame)
    return canvas


def _ends_with_remark(frame: Frame) -> bool:
    """Return whether the log has just answered the player, so that a lesson must not cover it."""
    notices = frame.notices.kept()
    return frame.prompt is not None and bool(notices) and isinstance(notices[-1], Remark)


def _paint_panel(canvas: Canvas, layout: Layout, frame: Frame, panel: Panel) -> None:
    """Give a page of a review all the room below and beside the felt."""
    felt, bottom = layout.felt, layout.keys.y
    below = Box(felt.x, felt.bottom, felt.width, bottom - felt.bottom)
    side = None
    if layout.chat:
        side = layout.log._replace(height=bottom - layout.log.y)
    draw_panel(canvas, below, side, frame, panel)


def _paint_hand_and_buttons(
    canvas: Canvas, layout: Layout, frame: Frame, game: GameState, seat: int
) -> None:
    if frame.prompt is not None and frame.prompt.view.phase == 2:
        # The choices are the cards themselves, so they need no buttons.
        draw_hand(canvas, layout, frame, game, seat)
        return
    area = layout.hand
    rows = len(button_rows(frame.choices, area.width - 4))
    above_buttons = area._replace(height=area.height - rows)
    draw_hand(canvas, replace(layout, hand=above_buttons), frame, game, seat)
    draw_buttons(canvas, Box(area.x, above_buttons.bottom, area.width, rows), frame)


def _paint_scores_and_buttons(canvas: Canvas, layout: Layout, frame: Frame) -> None:
    area = layout.hand
    if frame.table and _shows_scores(frame.table, frame.game):
        lines = _scores(frame.table, area.width - 2)[: area.height - _ROWS_KEPT_FOR_BUTTONS]
        for y, line in enumerate(lines, area.y + layout.hand_margin):
            canvas.put_centred(area, y, line.strip(), theme.PLAIN)
        used = layout.hand_margin + len(lines)
        area = Box(area.x, area.y + used, area.width, area.height - used)
    draw_buttons(canvas, area, frame)


def _shows_scores(table: TableInfo, game: GameState | None) -> bool:
    # While an ending is held in view, the table has not counted that game yet.
    ending_in_view = table.playing and game is not None and game.ended is not None
    return bool(table.standings) and not ending_in_view


def _scores(table: TableInfo, room: int) -> list[str]:
    scores = [
        tr("{name} {lost} of {games}", name=player_name(row.name), lost=row.losses, games=row.games)
        for row in table.standings
    ]
    return flow(tr("Games lost:") + " ", scores, " · ", room)


def _paint_small(canvas: Canvas, frame: Frame) -> None:
    """Keep the game playable, with words and buttons, where a table does not fit."""
    width, height = canvas.width, canvas.height
    rows = min(len(button_rows(frame.choices, width - 4)), max(1, height // 3))
    buttons = Box(0, height - 1 - rows, width, rows)
    bars.draw_lines(canvas, Box(0, 1, width, buttons.y - 2), _lines_for_small_screen(frame))
    bars.draw_status(canvas, Box(0, 0, width, 1), frame)
    bars.draw_call(canvas, Box(0, buttons.y - 1, width, 1), frame)
    draw_buttons(canvas, buttons, frame)
    bars.draw_keys(canvas, Box(0, height - 1, width, 1), frame)


def _lines_for_small_screen(frame: Frame) -> list[LogLine]:
    game = frame.running
    lines = list(frame.log)
    if frame.chat and frame.chatting:
        lines = list(frame.chat)
    elif game is None:
        lines += between_games(frame)
    elif game.seat is not None:
        hand = frame.style.cards(game.sorted_hand(game.seat))
        lines.append(LogLine(f"{tr('Your hand:')} {hand}", Tone.STRONG))
    if frame.panel:
        lines += [LogLine(text, Tone.STRONG) for text in frame.panel.lines]
    if frame.lesson:
        lines.append(LogLine(str(frame.lesson), Tone.TALK))
    if frame.warning:
        lines.append(LogLine(str(frame.warning), Tone.WARNING))
    return lines
