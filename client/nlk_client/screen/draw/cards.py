"""Drawing one card."""

from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas, Ink
from nlk_client.text.style import Style
from nlk_net.game import Card
from nlk_net.game.cards import SUIT

TRUMP_MARK = "*"
_THIN, _DOUBLE = "┌─┐│└┘", "╔═╗║╚╝"


def draw_card(
    canvas: Canvas,
    box: Box,
    card: Card,
    style: Style,
    trump: str | None = None,
    *,
    idle: bool = False,
    chosen: bool = False,
    number: int | None = None,
) -> None:
    """All that matters is in its first three columns and rows, as cards may overlap."""
    is_trump = SUIT[card] == trump
    papers = [[theme.CARD_PAPER, theme.TRUMP_PAPER], [theme.IDLE_PAPER, theme.IDLE_TRUMP_PAPER]]
    paper = papers[idle][is_trump]
    face = Ink(theme.CARD_RED if SUIT[card] in "DH" else theme.CARD_BLACK, paper, bold=True)
    edge = Ink(theme.CHOSEN_EDGE if chosen else theme.CARD_EDGE, paper, bold=chosen)
    _frame(canvas, box, edge, _DOUBLE if chosen else _THIN, " ")
    rank, sign = style.rank(card), style.sign(card)
    marked = sign + TRUMP_MARK * is_trump
    x, y = box.x + 1, box.y + 1
    if box.height == 3 and box.width >= 5:
        canvas.put(x, y, rank + sign, face)
        canvas.put(box.right - 2, box.y, TRUMP_MARK * is_trump, face)
    else:
        canvas.put(x, y, rank, face)
        canvas.put(x, y + 1, marked, face)
        if box.height >= 5:
            canvas.put(box.right - 2 - len(rank), box.bottom - 2, rank + sign, face)
    if number is not None:
        canvas.put(x, box.y, str(number), Ink(theme.CHOSEN_EDGE, paper, bold=True))


def draw_back(canvas: Canvas, box: Box) -> None:
    _frame(canvas, box, theme.CARD_BACK, _THIN, "░")


def draw_space(canvas: Canvas, box: Box) -> None:
    """Where a card could lie."""
    _frame(canvas, box, theme.ON_FELT, "┌ ┐ └┘", " ")


def _frame(canvas: Canvas, box: Box, ink: Ink, lines: str, inside: str) -> None:
    top_left, across, top_right, down, bottom_left, bottom_right = tuple(lines)
    span = box.width - 2
    canvas.put(box.x, box.y, top_left + across * span + top_right, ink)
    for y in range(box.y + 1, box.bottom - 1):
        canvas.put(box.x, y, down + inside * span + down, ink)
    canvas.put(box.x, box.bottom - 1, bottom_left + across * span + bottom_right, ink)
