"""Drawing the table: its seats, what lies in the middle, and the card in flight."""

from nlk_client.i18n import tr
from nlk_client.model.captions import between_games
from nlk_client.model.notices import LogLine
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas
from nlk_client.screen.draw.cards import draw_back, draw_card, draw_space
from nlk_client.screen.draw.layout import Layout
from nlk_client.screen.draw.seats import card_box, draw_game_seats, draw_lobby_seats, seat_boxes
from nlk_client.screen.frame import Frame
from nlk_client.state.game import GameState
from nlk_client.text.narration import headline
from nlk_client.text.style import card_count, wrap

_MIN_STEP = 4  # Each of the loser's cards shows at least this many columns.
_ANSWER_DROP = 3  # A card lies this many rows lower than the one that it beats.


def draw_table(canvas: Canvas, layout: Layout, frame: Frame) -> None:
    canvas.fill(layout.felt, theme.FELT)
    game = frame.running
    if game:
        draw_game_seats(canvas, layout, frame, game)
    elif frame.table:
        draw_lobby_seats(canvas, layout, frame.table)
    if game and game.ended and game.ended.loser is not None:
        _draw_loser(canvas, layout, frame, game, game.ended.loser)
    elif game is None or game.ended:
        _draw_words(canvas, layout.centre, between_games(frame))
    elif game.trump is None:
        _draw_talon(canvas, layout, frame, game)
        _draw_flight(canvas, layout, frame, game)
    else:
        _draw_bout(canvas, layout, frame, game)


def _draw_loser(canvas: Canvas, layout: Layout, frame: Frame, game: GameState, loser: int) -> None:
    """Name the loser, and draw as many as fit of the cards that they were left with."""
    centre = layout.centre
    width, height = layout.card_size
    room_beside_last_card = centre.width - 2 - width
    cards = game.sorted_hand(loser)[: room_beside_last_card // _MIN_STEP + 1]
    step = min(width + 1, room_beside_last_card // max(1, len(cards) - 1))
    area = centre.centred(step * (len(cards) - 1) + width, height + 2)
    text = tr("Game over. {result}", result=headline(game))
    canvas.put_centred(centre, area.y, text, theme.GOLD)
    for place, card in enumerate(cards):
        box = Box(area.x + place * step, area.y + 1, width, height)
        draw_card(canvas, box, card, frame.style, game.trump)
    left_out = len(game.hands[loser]) - len(cards)
    if left_out:
        canvas.put_centred(centre, area.bottom - 1, f"+ {card_count(left_out)}", theme.ON_FELT)


def _draw_words(canvas: Canvas, centre: Box, log_lines: list[LogLine]) -> None:
    """Write the lines in the centre. If they do not fit, the blank ones go first."""
    lines = []
    for text, tone in log_lines:
        wrapped = wrap(text, centre.width - 6)
        if not wrapped:
            wrapped = [""]
        lines += [(line, theme.TONES[tone]) for line in wrapped]
    if len(lines) > centre.height:
        lines = [(line, ink) for line, ink in lines if line][: centre.height]
    for y, (line, ink) in enumerate(lines, centre.centred(1, len(lines)).y):
        canvas.put_centred(centre, y, line, ink)


def _piles(layout: Layout) -> dict[int | str, Box]:
    """Return the boxes of the talon and the drawn card, under the names that a `Flight` uses."""
    width, height = layout.card_size
    both = layout.centre.centred(2 * width + 4, height + 1)
    return {
        "talon": Box(both.x, both.y, width, height),
        "drawn": Box(both.right - width, both.y, width, height),
    }


def _draw_talon(canvas: Canvas, layout: Layout, frame: Frame, game: GameState) -> None:
    piles = _piles(layout)
    if game.talon:
        draw_back(canvas, piles["talon"])
    else:
        draw_space(canvas, piles["talon"])
    label = tr("Talon: {cards}.", cards=card_count(game.talon)).rstrip(".")
    canvas.put_centred(layout.centre, piles["talon"].bottom, label, theme.ON_FELT)
    if game.drawn and not frame.flying:
        draw_card(canvas, piles["drawn"], game.drawn, frame.style)
    else:
        draw_space(canvas, piles["drawn"])


def _draw_flight(canvas: Canvas, layout: Layout, frame: Frame, game: GameState) -> None:
    flight = frame.flying
    if flight is None:
        return
    places = _piles(layout)
    for seat, box in enumerate(seat_boxes(layout, len(game.names), game.seat)):
        places[seat] = card_box(layout, box)
    source, target = places[flight.source], places[flight.target]
    travelled = _ease_in_and_out(max(0, frame.now - flight.start) / flight.seconds)
    x = round(source.x + (target.x - source.x) * travelled)
    y = round(source.y + (target.y - source.y) * travelled)
    draw_card(canvas, source._replace(x=x, y=y), flight.card, frame.style)


def _ease_in_and_out(time: float) -> float:
    """Turn a share of the time into a share of the way, slowly at both ends."""
    return time * time * (3 - 2 * time)


def _draw_bout(canvas: Canvas, layout: Layout, frame: Frame, game: GameState) -> None:
    """Draw each attacking card with the one that beat it below, or the trumps if there is none."""
    centre = layout.centre
    attacks, answers = game.table[::2], game.table[1::2]
    if not attacks:
        trumps = tr("Trumps: {suit}.", suit=frame.style.suit(game.trump or "")).rstrip(".")
        canvas.put_centred(centre, centre.centred(1, 1).y, trumps, theme.ON_FELT)
        return

    # A big answer overlaps its attack, shifted to the right. Many pairs make the cards narrower.
    width, height = layout.card_size
    shift = 1 if layout.big else 0
    margins = 4 if len(attacks) < 8 else 0
    step = min(width + shift + 1, (centre.width - margins) // len(attacks))
    width = min(width, step - shift)
    if layout.big and width < 5:
        shift = 0
        width = step

    area = centre.centred(step * (len(attacks) - 1) + width + shift, _ANSWER_DROP + height)
    for pair, attack in enumerate(attacks):
        box = Box(area.x + pair * step, area.y, width, height)
        draw_card(canvas, box, attack, frame.style, game.trump)
        below = Box(box.x + shift, box.y + _ANSWER_DROP, width, height)
        if pair < len(answers):
            draw_card(canvas, below, answers[pair], frame.style, game.trump)
        elif not layout.big:
            draw_space(canvas, below)
