"""Drawing the players around the table."""

from itertools import groupby

from nlk_client.i18n import tr
from nlk_client.screen import theme
from nlk_client.screen.actions import Play
from nlk_client.screen.canvas import Box, Canvas, Ink, cells, clip
from nlk_client.screen.draw.cards import draw_back, draw_card, draw_space
from nlk_client.screen.draw.layout import Layout
from nlk_client.screen.scene import Scene
from nlk_client.state.game import GameState
from nlk_client.text import tables
from nlk_client.text.style import card_count
from nlk_net.game import Card
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS, SUIT
from nlk_net.protocol.replies import SeatInfo, TableInfo


def seat_boxes(layout: Layout, players: int, own: int | None) -> list[Box]:
    """By seat. The player's own is at the bottom, so their left is on the screen's left."""
    boxes = layout.seats(players)
    return [boxes[(seat - (own or 0)) % players] for seat in range(players)]


def card_box(layout: Layout, seat: Box) -> Box:
    return Box(seat.x, seat.y, *layout.card_size)


def draw_lobby_seats(canvas: Canvas, layout: Layout, table: TableInfo) -> None:
    players = min(MAX_PLAYERS, max(table.size or 0, len(table.players), MIN_PLAYERS))
    for seat, box in enumerate(seat_boxes(layout, players, table.seat)):
        place, text = card_box(layout, box), _text_box(layout, box)
        if seat >= len(table.players):
            draw_space(canvas, place)
            canvas.put(text.x, text.y + 1, clip(tr("empty seat"), text.width), theme.ON_FELT)
            continue
        player = table.players[seat]
        (draw_back if player.ready else draw_space)(canvas, place)
        what = tr("you") if seat == table.seat else tr("bot") if player.bot else ""
        canvas.put(text.x, text.y, clip(player.name, text.width), theme.STRONG)
        details = "  ".join(filter(None, [what, tables.lost(player)]))
        canvas.put(text.x, text.y + 1, clip(details, text.width), theme.ON_FELT)
        ink = theme.GOLD if player.ready else theme.ON_FELT
        canvas.put(text.x, text.y + 2, tables.status(player, table), ink)


def draw_game_seats(canvas: Canvas, layout: Layout, scene: Scene, game: GameState) -> None:
    players = scene.table.players if scene.table else ()
    for seat, box in enumerate(seat_boxes(layout, len(game.names), game.seat)):
        info = players[seat] if seat < len(players) else None
        hand = game.hands[seat]
        if (flight := scene.flying) and flight.target == seat:
            hand = hand[:-1]
        if scene.open_hands and not layout.big:
            _draw_open_seat(canvas, box, scene, game, seat, hand, info)
        else:
            _draw_seat(canvas, layout, box, scene, game, seat, hand, info)
        if scene.number_of(gift := Play(f"give {seat}")):
            canvas.on_click(box, gift)


def _draw_seat(
    canvas: Canvas,
    layout: Layout,
    box: Box,
    scene: Scene,
    game: GameState,
    seat: int,
    hand: list[Card],
    info: SeatInfo | None,
) -> None:
    place, text = card_box(layout, box), _text_box(layout, box)
    if not hand:
        draw_space(canvas, place)
    elif game.trump is None:
        number = scene.number_of(Play(f"give {seat}"))
        chosen = number == scene.selected + 1
        draw_card(canvas, place, hand[-1], scene.style, number=number, chosen=chosen)
    else:
        draw_back(canvas, place)
    _put_name(canvas, text, scene, game, seat)
    details = card_count(len(hand))
    if info:
        forms = [f"  {tables.lost(info)}", f" {tables.lost(info)}", f" ✗{info.losses}"]
        details += next((f for f in forms if len(cells(details + f)) <= text.width), "")
    canvas.put(text.x, text.y + 1, clip(details, text.width), theme.ON_FELT)
    _put_roles(canvas, Box(text.x, text.y + 2, text.width, 1), _roles(game, seat, info))
    if scene.open_hands:
        _put_hand(canvas, Box(box.x, place.bottom, box.width, 2), scene, game, seat, hand)


def _draw_open_seat(
    canvas: Canvas,
    box: Box,
    scene: Scene,
    game: GameState,
    seat: int,
    hand: list[Card],
    info: SeatInfo | None,
) -> None:
    """With little room, the whole hand takes the place of the card."""
    roles = _roles(game, seat, info)[:1]
    if game.trump is None and hand:
        roles = [(f"[{scene.style.card(hand[-1])}]", theme.STRONG)]
    role_room = max((len(cells(word)) + 1 for word, _ in roles), default=0)
    name = Box(box.x + 1, box.y, box.width - 1 - role_room, 1)
    x = _put_name(canvas, name, scene, game, seat)
    _put_roles(canvas, Box(x + 1, box.y, role_room, 1), roles)
    _put_hand(canvas, Box(box.x + 1, box.y + 1, box.width - 1, 2), scene, game, seat, hand)


def _text_box(layout: Layout, seat: Box) -> Box:
    width, height = layout.card_size
    return Box(seat.x + width + 1, seat.y + (height - 3) // 2, seat.width - width - 1, 3)


def _put_name(canvas: Canvas, box: Box, scene: Scene, game: GameState, seat: int) -> int:
    moves = seat == scene.waiting
    if moves:
        canvas.put(box.x - 1, box.y, "►", theme.GOLD)
    ink = theme.GOLD if moves else theme.ON_FELT if seat in game.out else theme.STRONG
    return canvas.put(box.x, box.y, clip(game.names[seat], box.width), ink)


def _roles(game: GameState, seat: int, info: SeatInfo | None) -> list[tuple[str, Ink]]:
    roles = [
        (seat in game.out, tr("out"), theme.ON_FELT),
        (seat == game.attacker and not game.ended, tr("attacks"), theme.ATTACK),
        (seat == game.defender and not game.ended, tr("defends"), theme.DEFEND),
        (info is not None and (info.dozing or not info.connected), tr("away"), theme.RED_TEXT),
        (seat == game.dealt.dealer, tr("dealer"), theme.ON_FELT),
    ]
    return [(word, ink) for holds, word, ink in roles if holds]


def _put_roles(canvas: Canvas, box: Box, roles: list[tuple[str, Ink]]) -> None:
    x = box.x
    for word, ink in roles:
        if x < box.right:
            x = canvas.put(x, box.y, clip(word, box.right - x), ink) + 1


def _put_hand(
    canvas: Canvas, box: Box, scene: Scene, game: GameState, seat: int, hand: list[Card]
) -> None:
    """Each suit's sign, then its ranks; without spaces if it would not fit."""
    style, held = scene.style, [card for card in game.sorted_hand(seat) if card in hand]
    suits = [(suit, list(cards)) for suit, cards in groupby(held, SUIT.__getitem__)]
    for gap in (" ", ""):
        x, y, placed = box.x, box.y, []
        for suit, cards in suits:
            ink = theme.RED_TEXT if suit in "DH" else theme.PLAIN
            for card in cards:
                word = (style.sign(card) if card == cards[0] else "") + style.rank(card)
                if x + len(word) > box.right:
                    x, y = box.x, y + 1
                placed.append((x, y, word, ink))
                x += len(word + gap)
        if y < box.bottom:
            break
    for x, y, word, ink in placed:
        if y < box.bottom:
            canvas.put(x, y, word, ink)
        else:
            canvas.put(box.right - 1, box.bottom - 1, "…", theme.PLAIN)
