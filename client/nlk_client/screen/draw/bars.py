"""Drawing the lines of text around the table: status, log, chat, the call to act, and keys."""

from collections.abc import Iterable

from nlk_client.i18n import tr
from nlk_client.scene import captions
from nlk_client.scene.actions import Command, Play
from nlk_client.scene.scene import LogLine, Scene, Tone
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas, Ink, cells, clip
from nlk_client.screen.draw.hand import caption
from nlk_client.screen.draw.layout import Layout
from nlk_client.state.game import known_rules
from nlk_client.text import tables
from nlk_client.text.decisions import task
from nlk_client.text.rules import in_short
from nlk_client.text.style import RED_CARD, wrap

_CHAT_PINNED_SECONDS = 20
_CHAT_ROWS = 10


def turn_ink(scene: Scene) -> Ink:
    return theme.THROW_IN if scene.prompt and scene.prompt.legal[-1] == "pass" else theme.YOUR_MOVE


def draw_status(canvas: Canvas, box: Box, scene: Scene) -> None:
    if scene.banner:
        canvas.fill(box, theme.WARNING)
        canvas.put_centred(box, box.y, scene.banner, theme.WARNING)
        return
    canvas.fill(box, theme.BAR)
    game = scene.running
    if game is None or game.ended:
        facts = [scene.table.table, *tables.settings(scene.table)] if scene.table else []
        where = " · ".join(["NLK", *facts])
        canvas.put(box.x + 1, box.y, clip(where, box.width - 2), theme.STRONG)
        return
    facts = captions.game_facts(scene, game)
    if scene.table is None and scene.waiting is None:
        canvas.put(box.x + 1, box.y, clip(" · ".join(facts), box.width - 2), theme.STRONG)
        return
    name = None if scene.waiting is None else clip(game.names[scene.waiting], 16)
    whose = (
        f" {' · '.join(filter(None, [captions.whose_move(scene, name), captions.clock(scene)]))} "
    )
    start = box.right - len(cells(whose))
    canvas.put(box.x + 1, box.y, clip(" · ".join(facts), start - box.x - 1), theme.STRONG)
    canvas.put(start, box.y, whose, turn_ink(scene) if scene.prompt else theme.GOLD)


def draw_log(canvas: Canvas, layout: Layout, scene: Scene) -> None:
    log = layout.log
    if layout.chat:
        _draw_panel(canvas, log, tr("Moves"), scene.log)
        if scene.table:
            _draw_panel(canvas, layout.chat, tr("Chat"), scene.chat)
    elif scene.chatting and scene.chat:
        # Over the lower part of the table, to have room for a conversation.
        rows = min(_CHAT_ROWS, 1 + sum(len(wrap(line.text, log.width)) for line in scene.chat))
        box = Box(
            log.x - 1, log.bottom - max(rows, log.height), log.width + 2, max(rows, log.height)
        )
        canvas.fill(box, theme.ROOM)
        _draw_panel(canvas, box._replace(x=log.x, width=log.width), tr("Chat"), scene.chat)
    else:
        # Moves would push chat off so few rows before it could be read.
        recent = sum(scene.now - time < _CHAT_PINNED_SECONDS for time in scene.chat_times)
        if pinned := list(scene.chat)[-recent:] if recent else []:
            rows = min(log.height - 1, sum(len(wrap(line.text, log.width)) for line in pinned))
            draw_lines(canvas, log._replace(height=rows), pinned)
            log = Box(log.x, log.y + rows, log.width, log.height - rows)
        draw_lines(canvas, log, scene.log)


def draw_lesson(canvas: Canvas, layout: Layout, scene: Scene) -> None:
    """Over the chat panel, which a learner has no use for, or else over the log."""
    area = layout.chat or layout.log
    lines = wrap(scene.lesson, area.width)
    if layout.chat:
        lines = ["", *lines, ""]
    box = Box(
        area.x - 1, area.y, area.width + 2, max(len(lines), 0 if layout.chat else area.height)
    )
    canvas.fill(box, theme.LESSON)
    for y, line in enumerate(lines, box.y):
        canvas.put(area.x, y, line, theme.LESSON)


def _draw_panel(canvas: Canvas, box: Box, title: str, log_lines: Iterable[LogLine]) -> None:
    canvas.put(box.x, box.y, clip(f"── {title} ", box.width).ljust(box.width, "─"), theme.FAINT)
    draw_lines(canvas, Box(box.x, box.y + 1, box.width, box.height - 1), log_lines)


def draw_lines(canvas: Canvas, box: Box, log_lines: Iterable[LogLine]) -> None:
    """The latest that fit, with the newest one brightest."""
    y = box.bottom
    for age, (text, tone) in enumerate(reversed(list(log_lines))):
        faded = theme.FAINT if age and tone is Tone.PLAIN else theme.TONES[tone]
        for line in reversed(wrap(text, box.width)[: box.height]):
            y -= 1
            if y < box.y:
                return
            x = box.x
            for number, part in enumerate(RED_CARD.split(line)):
                x = canvas.put(x, y, part, theme.RED_TEXT if number % 2 else faded)


def draw_call(canvas: Canvas, box: Box, scene: Scene) -> None:
    """What the player is to do. Taking or passing has its button here."""
    if not (scene.prompt and scene.game):
        if scene.call:
            canvas.fill(box, theme.BAR)
            # The lesson may have covered the log, and with it the move that it is about.
            move = scene.log[-1].text + "  " if scene.lesson and scene.log else ""
            move = clip(move, box.width - len(cells(scene.call)) - 2) if move else ""
            start = box.centred(min(box.width, len(cells(move + scene.call))), 1).x
            x = canvas.put(start, box.y, move, theme.STRONG)
            canvas.put(x, box.y, clip(scene.call, box.right - x), theme.GOLD)
            canvas.on_click(box, Command.PRESS)
        elif scene.invitation and not scene.running:
            text = tr("Friends join with: {command}", command=scene.invitation)
            canvas.fill(box, theme.BAR)
            canvas.put_centred(
                box, box.y, text if len(text) <= box.width else scene.invitation, theme.GOLD
            )
        return
    ink, end = turn_ink(scene), box.right
    canvas.fill(box, ink)
    last = scene.choices[-1]
    if last.action in (Play("take"), Play("pass")):
        chosen = scene.selected == len(scene.choices) - 1
        text = caption(last, chosen)
        end -= len(cells(text)) + 1
        canvas.put(end, box.y, text, theme.BUTTON._replace(bold=chosen))
        canvas.on_click(Box(end, box.y, len(cells(text)), 1), last.action)
    what = task(scene.prompt.legal, scene.game, scene.style)
    canvas.put(box.x + 1, box.y, clip(what, end - box.x - 2), ink)


def draw_keys(canvas: Canvas, box: Box, scene: Scene) -> None:
    canvas.fill(box, theme.BAR)
    x = box.x + 1
    for action, label, key in scene.keys:
        if x + len(cells(f"{key} {label}")) > box.right:
            break
        end = canvas.put(canvas.put(x, box.y, key, theme.GOLD) + 1, box.y, label, theme.FAINT)
        canvas.on_click(Box(x, box.y, end - x, 1), action)
        x = end + 2
    game = scene.running
    rules = game.rules if game else known_rules(scene.table.rules if scene.table else {})
    if (words := in_short(rules)) and box.right - x > 8:
        text = clip(tr("House rules: {rules}", rules=words), box.right - x - 1)
        text = clip(words, box.right - x - 1) if text.endswith("…") else text
        canvas.put(box.right - 1 - len(cells(text)), box.y, text, theme.ON_FELT)
