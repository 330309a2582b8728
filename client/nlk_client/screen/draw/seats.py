"""Drawing the players around the table."""

from itertools import groupby

from nlk_client.i18n import tr
from nlk_client.scene import captions
from nlk_client.scene.actions import Play
from nlk_client.scene.scene import Scene
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas, Ink, cells, clip
from nlk_client.screen.draw.cards import draw_back, draw_card, draw_space
from nlk_client.screen.draw.layout import Layout
from nlk_client.state.game import GameState
from nlk_client.text import tables
from nlk_client.text.style import card_count
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS, SUIT
from nlk_net.protocol.replies import TableInfo

_GAP = " · "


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
        what = tr("you") if seat == table.seat else tables.kind(player)
        canvas.put(text.x, text.y, clip(player.name, text.width), theme.STRONG)
        details = _GAP.join(filter(None, [what, *tables.marks(player.name, table)]))
        canvas.put(text.x, text.y + 1, clip(details, text.width), theme.ON_FELT)
        ink = theme.GOLD if player.ready else theme.ON_FELT
        canvas.put(text.x, text.y + 2, tables.status(player, table), ink)


def draw_game_seats(canvas: Canvas, layout: Layout, scene: Scene, game: GameState) -> None:
    for seat, box in enumerate(seat_boxes(layout, len(game.names), game.seat)):
        drawing = _GameSeat(canvas, scene, game, seat)
        drawing.draw_open(box) if scene.open_hands and not layout.big else drawing.draw(layout, box)
        if scene.number_of(gift := Play(f"give {seat}")):
            canvas.on_click(box, gift)


def _text_box(layout: Layout, seat: Box) -> Box:
    width, height = layout.card_size
    return Box(seat.x + width + 1, seat.y + (height - 3) // 2, seat.width - width - 1, 3)


class _GameSeat:
    def __init__(self, canvas: Canvas, scene: Scene, game: GameState, seat: int) -> None:
        self.canvas, self.scene, self.game, self.seat = canvas, scene, game, seat
        players, flight = scene.table.players if scene.table else (), scene.flying
        self.info = players[seat] if seat < len(players) else None
        self.hand = game.hands[seat][: -1 if flight and flight.target == seat else None]

    def draw(self, layout: Layout, box: Box) -> None:
        canvas, scene, info = self.canvas, self.scene, self.info
        place, text = card_box(layout, box), _text_box(layout, box)
        if self.hand and self.game.trump is None:
            number = scene.number_of(Play(f"give {self.seat}"))
            chosen = number == scene.selected + 1
            draw_card(canvas, place, self.hand[-1], scene.style, number=number, chosen=chosen)
        else:
            (draw_back if self.hand else draw_space)(canvas, place)
        x = self._put_name(text)
        if info and info.level:
            canvas.put(
                x, text.y, clip(_GAP + tables.level(info.level), text.right - x), theme.ON_FELT
            )
        details = card_count(len(self.hand))
        if info and info.losses:
            forms = [f"{_GAP}{tables.lost(info)}", f"{_GAP}✗{info.losses}"]
            details += next((f for f in forms if len(cells(details + f)) <= text.width), "")
        canvas.put(text.x, text.y + 1, clip(details, text.width), theme.ON_FELT)
        self._put_roles(Box(text.x, text.y + 2, text.width, 1), self._roles())
        if scene.open_hands:
            self._put_hand(Box(box.x, place.bottom, box.width, 2))

    def draw_open(self, box: Box) -> None:
        """With little room, the whole hand takes the place of the card."""
        roles = self._roles()[:1]
        if self.game.trump is None and self.hand:
            roles = [(f"[{self.scene.style.card(self.hand[-1])}]", theme.STRONG)]
        role_room = max((len(cells(word)) + 1 for word, _ in roles), default=0)
        x = self._put_name(Box(box.x + 1, box.y, box.width - 1 - role_room, 1))
        self._put_roles(Box(x + 1, box.y, role_room, 1), roles)
        self._put_hand(Box(box.x + 1, box.y + 1, box.width - 1, 2))

    def _put_name(self, box: Box) -> int:
        ink = theme.ON_FELT if self.seat in self.game.out else theme.STRONG
        if self.seat == self.scene.waiting:
            ink = theme.GOLD
            self.canvas.put(box.x - 1, box.y, "►", ink)
        return self.canvas.put(box.x, box.y, clip(self.game.names[self.seat], box.width), ink)

    def _roles(self) -> list[tuple[str, Ink]]:
        held = captions.roles(self.game, self.seat, self.info)
        return [(word, theme.ROLES.get(role, theme.ON_FELT)) for role, word in held.items()]

    def _put_roles(self, box: Box, roles: list[tuple[str, Ink]]) -> None:
        x = box.x
        for word, ink in roles:
            if x == box.x:
                x = self.canvas.put(x, box.y, clip(word, box.width), ink)
            elif x + len(cells(_GAP + word)) <= box.right:
                x = self.canvas.put(
                    self.canvas.put(x, box.y, _GAP, theme.ON_FELT), box.y, word, ink
                )

    def _put_hand(self, box: Box) -> None:
        """Each suit's sign, then its ranks; without spaces if it would not fit."""
        style, shown = self.scene.style, self.game.shown_hand(self.seat, self.scene.aids)
        held = [card for card in shown if card in self.hand]
        for gap in (" ", ""):
            x, y, placed = box.x, box.y, []
            for suit, cards in groupby(held, SUIT.__getitem__):
                for number, card in enumerate(cards):
                    word = ("" if number else style.sign(card)) + style.rank(card)
                    if x + len(word) > box.right:
                        x, y = box.x, y + 1
                    placed.append((x, y, word, theme.RED_TEXT if suit in "DH" else theme.PLAIN))
                    x += len(word + gap)
            if hidden := len(self.hand) - len(held):
                x, y = (x, y) if x + 3 <= box.right else (box.x, y + 1)
                placed.append((x, y, f"+{hidden}", theme.ON_FELT))
            if y < box.bottom:
                break
        for x, y, word, ink in placed:
            if y < box.bottom:
                self.canvas.put(x, y, word, ink)
            else:
                self.canvas.put(box.right - 1, box.bottom - 1, "…", theme.PLAIN)
