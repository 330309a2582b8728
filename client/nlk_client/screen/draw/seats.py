"""Drawing the players around the table."""

from itertools import groupby
from typing import NamedTuple

from nlk_client.i18n import tr
from nlk_client.model import captions
from nlk_client.screen import theme
from nlk_client.screen.canvas import Box, Canvas, Ink, cells, clip
from nlk_client.screen.draw.cards import draw_back, draw_card, draw_space
from nlk_client.screen.draw.layout import Layout
from nlk_client.screen.frame import Frame, play
from nlk_client.state.game import GameState
from nlk_client.text import tables
from nlk_client.text.names import player_name
from nlk_client.text.style import card_count
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS, SUIT
from nlk_net.protocol.replies import SeatInfo, TableInfo

_SEPARATOR = " · "
_ROOM_FOR_HIDDEN_COUNT = len("+40")


def seat_boxes(layout: Layout, players: int, own: int | None) -> list[Box]:
    """Return the box of each seat.

    The player's own is at the bottom, so their left is on the screen's left. A watcher has
    seat 0 there.
    """
    boxes = layout.seats(players)
    bottom_seat = 0 if own is None else own
    return [boxes[(seat - bottom_seat) % players] for seat in range(players)]


def card_box(layout: Layout, seat: Box) -> Box:
    """Return the part of a seat that shows a card."""
    return Box(seat.x, seat.y, *layout.card_size)


def _text_box(layout: Layout, seat: Box) -> Box:
    """Return the three rows beside a seat's card."""
    width, height = layout.card_size
    return Box(seat.x + width + 1, seat.y + (height - 3) // 2, seat.width - width - 1, 3)


def draw_lobby_seats(canvas: Canvas, layout: Layout, table: TableInfo) -> None:
    seats = min(MAX_PLAYERS, max(table.size or 0, len(table.players), MIN_PLAYERS))
    for seat, box in enumerate(seat_boxes(layout, seats, table.seat)):
        place, text = card_box(layout, box), _text_box(layout, box)
        if seat < len(table.players):
            _draw_lobby_player(canvas, place, text, table, seat)
        else:
            draw_space(canvas, place)
            canvas.put(text.x, text.y + 1, clip(tr("empty seat"), text.width), theme.ON_FELT)


def _draw_lobby_player(canvas: Canvas, place: Box, text: Box, table: TableInfo, seat: int) -> None:
    player = table.players[seat]
    if player.ready:
        draw_back(canvas, place)
    else:
        draw_space(canvas, place)
    kind = tr("you") if seat == table.seat else tables.kind(player)
    details = _SEPARATOR.join(word for word in [kind, *tables.marks(player.name, table)] if word)
    status_ink = theme.GOLD if player.ready else theme.ON_FELT
    canvas.put(text.x, text.y, clip(player_name(player.name), text.width), theme.STRONG)
    canvas.put(text.x, text.y + 1, clip(details, text.width), theme.ON_FELT)
    canvas.put(text.x, text.y + 2, tables.status(player, table), status_ink)


def draw_game_seats(canvas: Canvas, layout: Layout, frame: Frame, game: GameState) -> None:
    for seat, box in enumerate(seat_boxes(layout, len(game.names), game.seat)):
        drawing = _GameSeat(canvas, frame, game, seat)
        if frame.open_hands and not layout.big:
            drawing.draw_with_hand_for_card(box)
        else:
            drawing.draw(layout, box)
        gift = play(f"give {seat}")
        if frame.number_of(gift) is not None:
            canvas.on_click(box, gift)


class _PlacedWord(NamedTuple):
    x: int
    y: int
    text: str
    ink: Ink


class _GameSeat:
    """One seat as it is drawn during a game."""

    def __init__(self, canvas: Canvas, frame: Frame, game: GameState, seat: int) -> None:
        self.canvas = canvas
        self.frame = frame
        self.game = game
        self.seat = seat
        self.player: SeatInfo | None = None
        if frame.table and seat < len(frame.table.players):
            self.player = frame.table.players[seat]
        self.hand = game.hands[seat]
        flight = frame.flying
        if flight and flight.target == seat:
            self.hand = self.hand[:-1]  # The last card has not landed yet.

    def draw(self, layout: Layout, box: Box) -> None:
        place, text = card_box(layout, box), _text_box(layout, box)
        self._draw_top_card(place)
        x = self._put_name(text)
        if self.player and self.player.level:
            level = _SEPARATOR + tables.level(self.player.level)
            self.canvas.put(x, text.y, clip(level, text.right - x), theme.ON_FELT)
        self.canvas.put(text.x, text.y + 1, self._cards_and_losses(text.width), theme.ON_FELT)
        self._put_roles(Box(text.x, text.y + 2, text.width, 1), self._roles())
        if self.frame.open_hands:
            self._put_hand(Box(box.x, place.bottom, box.width, 2))

    def draw_with_hand_for_card(self, box: Box) -> None:
        """Draw a seat that has too little room for both its card and its open hand."""
        if self.game.trump is None and self.hand:
            top_card = self.frame.style.card(self.hand[-1])
            roles = [(f"[{top_card}]", theme.STRONG)]
        else:
            roles = self._roles()[:1]
        role_room = max((len(cells(word)) + 1 for word, _ in roles), default=0)
        x = self._put_name(Box(box.x + 1, box.y, box.width - 1 - role_room, 1))
        self._put_roles(Box(x + 1, box.y, role_room, 1), roles)
        self._put_hand(Box(box.x + 1, box.y + 1, box.width - 1, 2))

    def _draw_top_card(self, box: Box) -> None:
        """Draw a stack face up in phase one, and a hand face down in phase two."""
        if not self.hand:
            draw_space(self.canvas, box)
        elif self.game.trump is not None:
            draw_back(self.canvas, box)
        else:
            frame = self.frame
            number = frame.number_of(play(f"give {self.seat}"))
            chosen = number == frame.selected + 1
            draw_card(self.canvas, box, self.hand[-1], frame.style, number=number, chosen=chosen)

    def _cards_and_losses(self, room: int) -> str:
        """Return the number of cards, and the games lost in the longest form that fits."""
        cards = card_count(len(self.hand))
        table = self.frame.table
        if self.player and table and (lost := tables.losses_at(self.player, table)):
            for losses in (tr("lost {n}", n=lost), f"✗{lost}"):
                text = cards + _SEPARATOR + losses
                if len(cells(text)) <= room:
                    return text
        return clip(cards, room)

    def _put_name(self, box: Box) -> int:
        """Write the name, with a pointer if the seat is to move. Return the column after it."""
        if self.seat == self.frame.waiting:
            ink = theme.GOLD
            self.canvas.put(box.x - 1, box.y, "►", ink)
        elif self.seat in self.game.out:
            ink = theme.ON_FELT
        else:
            ink = theme.STRONG
        return self.canvas.put(
            box.x, box.y, clip(player_name(self.game.names[self.seat]), box.width), ink
        )

    def _roles(self) -> list[tuple[str, Ink]]:
        roles = captions.roles(self.game, self.seat, self.player)
        return [(word, theme.ROLES.get(role, theme.ON_FELT)) for role, word in roles.items()]

    def _put_roles(self, box: Box, roles: list[tuple[str, Ink]]) -> None:
        """Write the first role, clipped if need be, and those of the others that fit whole."""
        x = box.x
        for word, ink in roles:
            if x == box.x:
                x = self.canvas.put(x, box.y, clip(word, box.width), ink)
            elif x + len(cells(_SEPARATOR + word)) <= box.right:
                x = self.canvas.put(x, box.y, _SEPARATOR, theme.ON_FELT)
                x = self.canvas.put(x, box.y, word, ink)

    def _put_hand(self, box: Box) -> None:
        """List the cards that the aids show. If they do not fit, the spaces go first."""
        words = self._place_hand(box, gap=1)
        if any(word.y >= box.bottom for word in words):
            words = self._place_hand(box, gap=0)
        for word in words:
            if word.y < box.bottom:
                self.canvas.put(word.x, word.y, word.text, word.ink)
            else:
                self.canvas.put(box.right - 1, box.bottom - 1, "…", theme.PLAIN)

    def _place_hand(self, box: Box, gap: int) -> list[_PlacedWord]:
        """Lay out each suit's sign and its ranks, and then the number of hidden cards.

        The words are wrapped to the width of the box, and may run past its bottom.
        """
        style = self.frame.style
        shown = self.game.shown_hand(self.seat, self.frame.aids)
        shown = [card for card in shown if card in self.hand]
        words = []
        x, y = box.x, box.y
        for suit, cards in groupby(shown, key=lambda card: SUIT[card]):
            ink = theme.RED_TEXT if suit in "DH" else theme.PLAIN
            for place, card in enumerate(cards):
                text = style.rank(card)
                if place == 0:
                    text = style.sign(card) + text
                if x + len(text) > box.right:
                    x, y = box.x, y + 1
                words.append(_PlacedWord(x, y, text, ink))
                x += len(text) + gap
        hidden = len(self.hand) - len(shown)
        if hidden:
            if x + _ROOM_FOR_HIDDEN_COUNT > box.right:
                x, y = box.x, y + 1
            words.append(_PlacedWord(x, y, f"+{hidden}", theme.ON_FELT))
        return words
