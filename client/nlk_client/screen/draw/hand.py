"""Drawing the bottom of the screen: the player's cards, or buttons."""

from nlk_client.scene.actions import Choice, PickCard, Play
from nlk_client.scene.scene import Scene
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas, cells, clip
from nlk_client.screen.draw.cards import draw_card
from nlk_client.screen.draw.layout import Layout
from nlk_client.state.game import GameState
from nlk_net.game import Card
from nlk_net.game.moves import card_verb

_MIN_STEP = 3  # an edge and a two-digit rank


def draw_hand(canvas: Canvas, layout: Layout, scene: Scene, game: GameState, seat: int) -> None:
    """A card that can be played has a number, and stands higher where there is room."""
    hand, area = game.sorted_hand(seat), layout.hand
    if (flight := scene.flying) and flight.target == seat:
        hand.remove(flight.card)
    width, height = (7, 5) if layout.big else (5, 4)
    if _MIN_STEP * (len(hand) - 1) + width <= area.width:
        _draw_row(canvas, area._replace(y=area.y + layout.big), scene, hand, (width, height))
        return
    half, rows = (len(hand) + 1) // 2, area.height // 2
    for y, cards in ((area.y, hand[:half]), (area.y + rows, hand[half:])):
        _draw_row(canvas, Box(area.x, y, area.width, rows), scene, cards, (4, rows))


def _draw_row(
    canvas: Canvas, area: Box, scene: Scene, cards: list[Card], size: tuple[int, int]
) -> None:
    width, height = size
    trump = scene.game.trump if scene.game else None
    roomy = area.height > height
    verb = card_verb(scene.prompt.legal) if scene.prompt else ""
    step = min(width + 1, (area.width - width) // max(1, len(cards) - 1))
    left = area.centred(step * (len(cards) - 1) + width, 1).x
    for place, card in enumerate(cards):
        number = scene.number_of(Play(f"{verb} {card}"))
        chosen = number == scene.selected + 1
        box = Box(
            left + place * step,
            area.y + (roomy and number is None and area.height > height + 1),
            width,
            height,
        )
        idle = number is None and (scene.prompt is not None or trump is None)
        # Under the card where there is room, since on it a number looks like a rank.
        on_card = None if roomy else number
        draw_card(canvas, box, card, scene.style, trump, idle=idle, chosen=chosen, number=on_card)
        if number and roomy:
            under = Box(box.x, box.bottom, width if card == cards[-1] else min(step, width), 2)
            canvas.put_centred(under, under.y, str(number), theme.GOLD if chosen else theme.FAINT)
            canvas.put_centred(under, under.y + 1, "▲" * chosen, theme.GOLD)
        canvas.on_click(box, PickCard(card))


def caption(choice: Choice, chosen: bool) -> str:
    text = f"{choice.key}: {choice.label}" if choice.key else choice.label
    return f"►{text}◄" if chosen else f"[{text}]"


def draw_button(canvas: Canvas, x: int, y: int, choice: Choice, chosen: bool, room: int) -> int:
    text = clip(caption(choice, chosen), room)
    end = canvas.put(x, y, text, theme.YOUR_MOVE if chosen else theme.BUTTON)
    canvas.on_click(Box(x, y, end - x, 1), choice.action)
    return end


def button_rows(choices: list[Choice], room: int) -> list[list[Choice]]:
    rows: list[list[Choice]] = []
    for choice in choices:
        if rows and _width([*rows[-1], choice]) <= room:
            rows[-1].append(choice)
        else:
            rows.append([choice])
    return rows


def draw_buttons(canvas: Canvas, area: Box, scene: Scene) -> None:
    """Centred. Where they do not all fit, the selected one's row is among those shown."""
    rows = button_rows(scene.choices, area.width - 4)
    if not rows:
        return
    chosen = scene.choices[scene.selected]
    first = max(0, next(n for n, row in enumerate(rows) if chosen in row) - area.height + 1)
    rows = rows[first : first + area.height]
    gap = 2 if 2 * len(rows) - 1 <= area.height else 1
    top = area.centred(1, gap * (len(rows) - 1) + 1).y
    for number, row in enumerate(rows):
        x = max(area.x, area.centred(_width(row), 1).x)
        for choice in row:
            x = draw_button(canvas, x, top + number * gap, choice, choice == chosen, area.width) + 1


def _width(row: list[Choice]) -> int:
    return sum(len(cells(caption(choice, False))) + 1 for choice in row) - 1
