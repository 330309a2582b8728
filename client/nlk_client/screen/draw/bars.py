"""Drawing the lines of text around the table: status, log, chat, the call to act, and keys."""

from collections.abc import Iterable

from nlk_client.i18n import tr
from nlk_client.model import captions
from nlk_client.model.notices import LogLine, Tone
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas, Ink, cells, clip
from nlk_client.screen.draw.hand import caption
from nlk_client.screen.draw.layout import NAME_ROOM, Layout
from nlk_client.screen.frame import Frame, KeyPress, play
from nlk_client.state.game import GameState, known_rules
from nlk_client.text import tables
from nlk_client.text.decisions import task
from nlk_client.text.names import player_name
from nlk_client.text.rules import in_short
from nlk_client.text.style import RED_CARD, wrap
from nlk_net.game import Rules
from nlk_net.protocol.replies import Prompt

_CHAT_PINNED_SECONDS = 20
_CHAT_ROWS = 10
_MIN_ROOM_FOR_RULES = 9


def _turn_ink(prompt: Prompt) -> Ink:
    """Return the ink that calls the player to move. A chance to throw in has its own."""
    return theme.THROW_IN if prompt.legal[-1] == "pass" else theme.YOUR_MOVE


def draw_status(canvas: Canvas, box: Box, frame: Frame) -> None:
    """Draw the top line: a banner, or else facts about the game or the table."""
    if frame.banner:
        canvas.fill(box, theme.WARNING)
        canvas.put_centred(box, box.y, frame.banner.with_key(frame.now), theme.WARNING)
        if frame.banner.button:
            canvas.on_click(box, frame.banner.button.command)
        return
    canvas.fill(box, theme.BAR)
    game = frame.running
    if game is None or game.ended:
        facts = ["NLK"]
        if frame.table:
            facts += [tables.shown_name(frame.table), *tables.settings(frame.table)]
        _draw_facts(canvas, box, facts, box.right - 1)
    elif frame.table is None and frame.waiting is None:
        _draw_facts(canvas, box, captions.game_facts(frame, game), box.right - 1)
    else:
        whose_move = _whose_move_and_clock(frame, game)
        start = box.right - len(cells(whose_move))
        _draw_facts(canvas, box, captions.game_facts(frame, game), start)
        ink = _turn_ink(frame.prompt) if frame.prompt else theme.GOLD
        canvas.put(start, box.y, whose_move, ink)


def _draw_facts(canvas: Canvas, box: Box, facts: list[str], end: int) -> None:
    x = box.x + 1
    canvas.put(x, box.y, clip(" · ".join(facts), end - x), theme.STRONG)


def _whose_move_and_clock(frame: Frame, game: GameState) -> str:
    name = None
    if frame.waiting is not None:
        name = clip(player_name(game.names[frame.waiting]), NAME_ROOM)
    parts = [captions.whose_move(frame, name), captions.clock(frame)]
    return " " + " · ".join(part for part in parts if part) + " "


def draw_log(canvas: Canvas, layout: Layout, frame: Frame) -> None:
    """Draw the moves and the chat, which share the log's rows if the chat has no box."""
    if layout.chat:
        _draw_titled_lines(canvas, layout.log, tr("Moves"), frame.log)
        if frame.table:
            _draw_titled_lines(canvas, layout.chat, tr("Chat"), frame.chat)
    elif frame.chatting and frame.chat:
        _draw_chat_over_table(canvas, layout.log, frame)
    else:
        _draw_log_with_recent_chat(canvas, layout.log, frame)


def _draw_chat_over_table(canvas: Canvas, log: Box, frame: Frame) -> None:
    """Cover the log and the lower part of the table, to have room for a conversation."""
    rows_with_title = 1 + rows_needed(frame.chat, log.width)
    rows = max(log.height, min(_CHAT_ROWS, rows_with_title))
    box = Box(log.x, log.bottom - rows, log.width, rows)
    canvas.fill(Box(box.x - 1, box.y, box.width + 2, rows), theme.ROOM)
    _draw_titled_lines(canvas, box, tr("Chat"), frame.chat)


def _draw_log_with_recent_chat(canvas: Canvas, log: Box, frame: Frame) -> None:
    """Pin recent chat above the moves, which would push it off before it could be read."""
    recent = [
        line for line in frame.chat_lines.kept() if frame.now - line.time < _CHAT_PINNED_SECONDS
    ]
    if recent:
        pinned = list(frame.chat)[-len(recent) :]
        rows = min(log.height - 1, rows_needed(pinned, log.width))
        draw_lines(canvas, log._replace(height=rows), pinned)
        log = Box(log.x, log.y + rows, log.width, log.height - rows)
    draw_lines(canvas, log, frame.log)


def draw_lesson(canvas: Canvas, layout: Layout, frame: Frame) -> None:
    """Draw the lesson over the chat, which a learner has no use for, or else over the log."""
    if layout.chat:
        area = layout.chat
        lines = ["", *wrap(str(frame.lesson), area.width), ""]
        height = len(lines)
    else:
        area = layout.log
        lines = wrap(str(frame.lesson), area.width)
        height = max(len(lines), area.height)
    canvas.fill(Box(area.x - 1, area.y, area.width + 2, height), theme.LESSON)
    for y, line in enumerate(lines, area.y):
        canvas.put(area.x, y, line, theme.LESSON)


def draw_warning(canvas: Canvas, layout: Layout, frame: Frame) -> None:
    """Cover the log's last rows, and the lower part of the table if the words need more room."""
    area = layout.log
    lines = wrap(str(frame.warning), area.width)
    top = max(layout.status.bottom, area.bottom - len(lines))
    canvas.fill(Box(area.x - 1, top, area.width + 2, len(lines)), theme.WARNING)
    for y, line in enumerate(lines, top):
        canvas.put(area.x, y, line, theme.WARNING)


def _draw_titled_lines(canvas: Canvas, box: Box, title: str, log_lines: Iterable[LogLine]) -> None:
    heading = clip(f"── {title} ", box.width).ljust(box.width, "─")
    canvas.put(box.x, box.y, heading, theme.FAINT)
    draw_lines(canvas, Box(box.x, box.y + 1, box.width, box.height - 1), log_lines)


def rows_needed(log_lines: Iterable[LogLine], width: int) -> int:
    """Return how many rows the lines take when they are wrapped to the width."""
    return sum(len(wrap(line.text, width)) for line in log_lines)


def draw_lines(canvas: Canvas, box: Box, log_lines: Iterable[LogLine]) -> None:
    """Draw the latest lines that fit, from the bottom up. Older plain ones are faint."""
    y = box.bottom
    for age, (text, tone) in enumerate(reversed(list(log_lines))):
        ink = theme.TONES[tone]
        if age > 0 and tone is Tone.PLAIN:
            ink = theme.FAINT
        for line in reversed(wrap(text, box.width)[: box.height]):
            y -= 1
            if y < box.y:
                return
            _put_with_red_cards(canvas, box.x, y, line, ink)


def _put_with_red_cards(canvas: Canvas, x: int, y: int, line: str, ink: Ink) -> None:
    for part in RED_CARD.split(line):
        x = canvas.put(x, y, part, theme.RED_TEXT if RED_CARD.fullmatch(part) else ink)


def draw_call(canvas: Canvas, box: Box, frame: Frame) -> None:
    """Draw the line that says what the player is to do."""
    if frame.prompt and frame.game:
        _draw_call_to_move(canvas, box, frame, frame.prompt, frame.game)
    elif frame.lesson and frame.log:
        # The lesson may have covered the log, and with it the latest move.
        canvas.fill(box, theme.BAR)
        canvas.put_centred(box, box.y, frame.log[-1].text, theme.STRONG)
    elif frame.call:
        _draw_call_to_press(canvas, box, frame)
    elif frame.invitation and not frame.running:
        text = tr("Friends join with: {command}", command=frame.invitation)
        if len(cells(text)) > box.width:
            text = frame.invitation
        canvas.fill(box, theme.BAR)
        canvas.put_centred(box, box.y, text, theme.GOLD)


def _draw_call_to_move(
    canvas: Canvas, box: Box, frame: Frame, prompt: Prompt, game: GameState
) -> None:
    """Ask for a move. Taking or passing has no card to click, so its button is here."""
    ink = _turn_ink(prompt)
    canvas.fill(box, ink)
    end = box.right
    last = frame.choices[-1]
    if last.target in (play("take"), play("pass")):
        chosen = frame.selected == len(frame.choices) - 1
        text = caption(last, chosen)
        width = len(cells(text))
        end -= width + 1
        canvas.put(end, box.y, text, theme.BUTTON._replace(bold=chosen))
        canvas.on_click(Box(end, box.y, width, 1), last.target)
    question = task(prompt.legal, game, frame.style)
    canvas.put(box.x + 1, box.y, clip(question, end - box.x - 2), ink)


def _draw_call_to_press(canvas: Canvas, box: Box, frame: Frame) -> None:
    canvas.fill(box, theme.BAR)
    canvas.put_centred(box, box.y, frame.call, theme.GOLD)
    canvas.on_click(box, KeyPress("enter"))


def draw_keys(canvas: Canvas, box: Box, frame: Frame) -> None:
    """Draw the bottom line: as many keys as fit, and the house rules in the room that is left."""
    canvas.fill(box, theme.BAR)
    x = box.x + 1
    for target, label, key in frame.keys:
        if x + len(cells(f"{key} {label}")) > box.right:
            break
        key_end = canvas.put(x, box.y, key, theme.GOLD)
        label_end = canvas.put(key_end + 1, box.y, label, theme.FAINT)
        canvas.on_click(Box(x, box.y, label_end - x, 1), target)
        x = label_end + 2
    if box.right - x >= _MIN_ROOM_FOR_RULES:
        _draw_house_rules(canvas, Box(x, box.y, box.right - x - 1, 1), _rules_in_force(frame))


def _rules_in_force(frame: Frame) -> Rules:
    if frame.running:
        return frame.running.rules
    return known_rules(frame.table.rules if frame.table else {})


def _draw_house_rules(canvas: Canvas, box: Box, rules: Rules) -> None:
    words = in_short(rules)
    if not words:
        return
    text = tr("House rules: {rules}", rules=words)
    if len(cells(text)) > box.width:
        text = clip(words, box.width)
    canvas.put(box.right - len(cells(text)), box.y, text, theme.ON_FELT)
