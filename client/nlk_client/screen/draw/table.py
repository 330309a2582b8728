"""Drawing the table: its seats, what lies in the middle, and the card in flight."""

from nlk_client.i18n import tr
from nlk_client.scene.captions import between_games
from nlk_client.scene.scene import LogLine, Scene
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas
from nlk_client.screen.draw.cards import draw_back, draw_card, draw_space
from nlk_client.screen.draw.layout import Layout
from nlk_client.screen.draw.seats import card_box, draw_game_seats, draw_lobby_seats, seat_boxes
from nlk_client.state.game import GameState
from nlk_client.text.narration import headline
from nlk_client.text.style import card_count, wrap


def draw_table(canvas: Canvas, layout: Layout, scene: Scene) -> None:
    canvas.fill(layout.felt, theme.FELT)
    game = scene.running
    if game:
        draw_game_seats(canvas, layout, scene, game)
    elif scene.table:
        draw_lobby_seats(canvas, layout, scene.table)
    if game and game.ended and game.ended.loser is not None:
        _draw_loser(canvas, layout, scene, game, game.ended.loser)
    elif game is None or game.ended:
        _draw_words(canvas, layout.centre, between_games(scene))
    elif game.trump is None:
        _draw_talon(canvas, layout, scene, game)
        _draw_flight(canvas, layout, scene, game)
    else:
        _draw_bout(canvas, layout, scene, game)


def _draw_loser(canvas: Canvas, layout: Layout, scene: Scene, game: GameState, loser: int) -> None:
    """With the cards that they were left with, as many as fit."""
    centre, (width, height) = layout.centre, layout.card_size
    cards = game.sorted_hand(loser)[: (centre.width - 2 - width) // 4 + 1]
    step = min(width + 1, (centre.width - 2 - width) // max(1, len(cards) - 1))
    area = centre.centred(step * (len(cards) - 1) + width, height + 2)
    text = tr("Game over. {result}", result=headline(game))
    canvas.put_centred(centre, area.y, text, theme.GOLD)
    for place, card in enumerate(cards):
        draw_card(
            canvas,
            Box(area.x + place * step, area.y + 1, width, height),
            card,
            scene.style,
            game.trump,
        )
    if more := len(game.hands[loser]) - len(cards):
        canvas.put_centred(centre, area.bottom - 1, f"+ {card_count(more)}", theme.ON_FELT)


def _draw_words(canvas: Canvas, centre: Box, log_lines: list[LogLine]) -> None:
    lines = [
        (line, theme.TONES[tone])
        for text, tone in log_lines
        for line in wrap(text, centre.width - 6) or [""]
    ]
    if len(lines) > centre.height:
        lines = [line for line in lines if line[0]][: centre.height]
    for y, (line, ink) in enumerate(lines, centre.centred(1, len(lines)).y):
        canvas.put_centred(centre, y, line, ink)


def _piles(layout: Layout) -> dict[int | str, Box]:
    width, height = layout.card_size
    both = layout.centre.centred(2 * width + 4, height + 1)
    return {
        "talon": Box(both.x, both.y, width, height),
        "drawn": Box(both.right - width, both.y, width, height),
    }


def _draw_talon(canvas: Canvas, layout: Layout, scene: Scene, game: GameState) -> None:
    piles = _piles(layout)
    talon = piles["talon"]
    (draw_back if game.talon else draw_space)(canvas, talon)
    label = tr("Talon: {cards}.", cards=card_count(game.talon)).rstrip(".")
    canvas.put_centred(layout.centre, talon.bottom, label, theme.ON_FELT)
    if game.drawn and not scene.flying:
        draw_card(canvas, piles["drawn"], game.drawn, scene.style)
    else:
        draw_space(canvas, piles["drawn"])


def _draw_flight(canvas: Canvas, layout: Layout, scene: Scene, game: GameState) -> None:
    if flight := scene.flying:
        seats = seat_boxes(layout, len(game.names), game.seat)
        places = _piles(layout) | {n: card_box(layout, box) for n, box in enumerate(seats)}
        source, target = places[flight.source], places[flight.target]
        done = max(0, scene.now - flight.start) / flight.seconds
        done = done * done * (3 - 2 * done)  # ease in and out
        x = round(source.x + (target.x - source.x) * done)
        y = round(source.y + (target.y - source.y) * done)
        draw_card(canvas, source._replace(x=x, y=y), flight.card, scene.style)


def _draw_bout(canvas: Canvas, layout: Layout, scene: Scene, game: GameState) -> None:
    """Each attacking card, with the one that beat it below."""
    centre, (width, height) = layout.centre, layout.card_size
    pairs = (len(game.table) + 1) // 2
    if not pairs:
        trumps = tr("Trumps: {suit}.", suit=scene.style.suit(game.trump or "")).rstrip(".")
        canvas.put_centred(centre, centre.centred(1, 1).y, trumps, theme.ON_FELT)
        return
    shift = 1 if layout.big else 0
    step = min(width + shift + 1, (centre.width - (4 if pairs < 8 else 0)) // pairs)
    width = min(width, step - shift)
    if width < 5 and layout.big:
        shift, width = 0, step
    area = centre.centred(step * (pairs - 1) + width + shift, 3 + height)
    for place in range(2 * pairs):
        pair, answer = divmod(place, 2)
        box = Box(area.x + pair * step + answer * shift, area.y + answer * 3, width, height)
        if place < len(game.table):
            draw_card(canvas, box, game.table[place], scene.style, trump=game.trump)
        elif not layout.big:
            draw_space(canvas, box)
