"""Drawing the bottom of the screen: the player's cards, or buttons."""

import math

from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas, cells, clip
from nlk_client.screen.draw.cards import draw_card
from nlk_client.screen.draw.layout import Layout
from nlk_client.screen.frame import Choice, Frame, PickCard, play
from nlk_client.state.game import GameState
from nlk_net.game import Card
from nlk_net.game.moves import card_verb

_MIN_STEP = 3  # A covered card still shows its edge and a rank of two digits.


def draw_hand(canvas: Canvas, layout: Layout, frame: Frame, game: GameState, seat: int) -> None:
    """Draw the player's cards in one row, or in two rows of smaller cards if they do not fit."""
    hand = game.sorted_hand(seat)
    flight = frame.flying
    if flight and flight.target == seat:
        hand.remove(flight.card)
    area = layout.hand
    width, height = (7, 5) if layout.big else (5, 4)
    if _MIN_STEP * (len(hand) - 1) + width <= area.width:
        _draw_row(canvas, area._replace(y=area.y + layout.hand_margin), frame, hand, width, height)
        return
    half = math.ceil(len(hand) / 2)
    upper = area._replace(height=area.height // 2)
    lower = upper._replace(y=upper.bottom)
    _draw_row(canvas, upper, frame, hand[:half], width=4, height=upper.height)
    _draw_row(canvas, lower, frame, hand[half:], width=4, height=lower.height)


def _draw_row(
    canvas: Canvas, area: Box, frame: Frame, cards: list[Card], width: int, height: int
) -> None:
    """Draw cards of the given size side by side, overlapping as much as they must.

    A card that can be played has a number, and stands higher where there is room.
    """
    trump = frame.game.trump if frame.game else None
    verb = card_verb(frame.prompt.legal) if frame.prompt else ""
    spare_rows = area.height - height
    # On the card a number looks like a rank, so it goes under the card if it can.
    numbers_below = spare_rows >= 1
    step = min(width + 1, (area.width - width) // max(1, len(cards) - 1))
    left = area.centred(step * (len(cards) - 1) + width, 1).x
    for place, card in enumerate(cards):
        number = frame.number_of(play(f"{verb} {card}"))
        playable = number is not None
        chosen = number == frame.selected + 1
        box = Box(left + place * step, area.y, width, height)
        if not playable and spare_rows >= 2:
            box = box._replace(y=box.y + 1)
        idle = not playable and (frame.prompt is not None or trump is None)
        on_card = None if numbers_below else number
        draw_card(canvas, box, card, frame.style, trump, idle=idle, chosen=chosen, number=on_card)
        if playable and numbers_below:
            visible_width = width if card == cards[-1] else min(step, width)
            under = Box(box.x, box.bottom, visible_width, 2)
            canvas.put_centred(under, under.y, str(number), theme.GOLD if chosen else theme.FAINT)
            if chosen:
                canvas.put_centred(under, under.y + 1, "▲", theme.GOLD)
        canvas.on_click(box, PickCard(card))


def caption(choice: Choice, chosen: bool) -> str:
    """Return the text of a button. Its brackets show without colour whether it is selected."""
    text = f"{choice.key}: {choice.label}" if choice.key else choice.label
    return f"►{text}◄" if chosen else f"[{text}]"


def button_rows(choices: list[Choice], room: int) -> list[list[Choice]]:
    """Break the choices into rows of buttons, each at most `room` cells wide."""
    rows: list[list[Choice]] = []
    for choice in choices:
        if rows and _row_width([*rows[-1], choice]) <= room:
            rows[-1].append(choice)
        else:
            rows.append([choice])
    return rows


def draw_buttons(canvas: Canvas, area: Box, frame: Frame) -> None:
    """Draw the choices as centred buttons. If not all rows fit, the selected one is shown."""
    rows = button_rows(frame.choices, area.width - 4)
    if not rows:
        return
    chosen = frame.choices[frame.selected]
    chosen_row = next(index for index, row in enumerate(rows) if chosen in row)
    first_shown = max(0, chosen_row - area.height + 1)
    rows = rows[first_shown : first_shown + area.height]
    has_room_for_blank_lines = 2 * len(rows) - 1 <= area.height
    step = 2 if has_room_for_blank_lines else 1
    y = area.centred(1, step * (len(rows) - 1) + 1).y
    for row in rows:
        x = max(area.x, area.centred(_row_width(row), 1).x)
        for choice in row:
            x = _draw_button(canvas, x, y, choice, choice == chosen, area.width) + 1
        y += step


def _draw_button(canvas: Canvas, x: int, y: int, choice: Choice, chosen: bool, room: int) -> int:
    """Draw one button, and return the column after it."""
    text = clip(caption(choice, chosen), room)
    end = canvas.put(x, y, text, theme.YOUR_MOVE if chosen else theme.BUTTON)
    canvas.on_click(Box(x, y, end - x, 1), choice.target)
    return end


def _row_width(row: list[Choice]) -> int:
    gaps = len(row) - 1
    return sum(len(cells(caption(choice, chosen=False))) for choice in row) + gaps
