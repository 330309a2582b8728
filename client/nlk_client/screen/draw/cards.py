"""Drawing one card."""

from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas, Ink
from nlk_client.text.style import Style
from nlk_net.game import Card
from nlk_net.game.cards import SUIT

_TRUMP_MARK = "*"
_THIN_FRAME = "┌─┐│└┘"
_DOUBLE_FRAME = "╔═╗║╚╝"
_CORNERS_ONLY = "┌ ┐ └┘"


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
    """Draw a card face up. An `idle` one cannot be played now, and is greyed.

    Cards may overlap, so all that matters is in the first three columns and rows.
    """
    is_trump = SUIT[card] == trump
    paper = _paper(is_trump=is_trump, idle=idle)
    if chosen:
        _draw_frame(canvas, box, Ink(theme.CHOSEN_EDGE, paper, bold=True), _DOUBLE_FRAME, " ")
    else:
        _draw_frame(canvas, box, Ink(theme.CARD_EDGE, paper), _THIN_FRAME, " ")

    face = Ink(theme.CARD_RED if SUIT[card] in "DH" else theme.CARD_BLACK, paper, bold=True)
    rank, sign = style.rank(card), style.sign(card)
    trump_mark = _TRUMP_MARK if is_trump else ""
    x, y = box.x + 1, box.y + 1
    if box.height == 3 and box.width >= 5:
        canvas.put(x, y, rank + sign, face)
        canvas.put(box.right - 2, box.y, trump_mark, face)
    else:
        canvas.put(x, y, rank, face)
        canvas.put(x, y + 1, sign + trump_mark, face)
        if box.height >= 5:
            canvas.put(box.right - 2 - len(rank), box.bottom - 2, rank + sign, face)
    if number is not None:
        canvas.put(x, box.y, str(number), Ink(theme.CHOSEN_EDGE, paper, bold=True))


def _paper(*, is_trump: bool, idle: bool) -> str:
    if idle:
        return theme.IDLE_TRUMP_PAPER if is_trump else theme.IDLE_PAPER
    return theme.TRUMP_PAPER if is_trump else theme.CARD_PAPER


def draw_back(canvas: Canvas, box: Box) -> None:
    _draw_frame(canvas, box, theme.CARD_BACK, _THIN_FRAME, "░")


def draw_space(canvas: Canvas, box: Box) -> None:
    """Mark an empty place where a card could lie."""
    _draw_frame(canvas, box, theme.ON_FELT, _CORNERS_ONLY, " ")


def _draw_frame(canvas: Canvas, box: Box, ink: Ink, frame: str, filling: str) -> None:
    top_left, across, top_right, down, bottom_left, bottom_right = tuple(frame)
    inner_width = box.width - 2
    canvas.put(box.x, box.y, top_left + across * inner_width + top_right, ink)
    for y in range(box.y + 1, box.bottom - 1):
        canvas.put(box.x, y, down + filling * inner_width + down, ink)
    canvas.put(box.x, box.bottom - 1, bottom_left + across * inner_width + bottom_right, ink)
