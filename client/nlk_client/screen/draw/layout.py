"""Where things go, for a terminal of a given size.

    narrow        wide
    status        status
    felt          felt    log
    log           call
    call          hand    chat
    hand          keys
    keys

The seats stand along the edges of the `ring`, which is the felt less a margin. The talon and the
bout lie in the `centre`, between the seats.
"""

from dataclasses import dataclass
from typing import NamedTuple

from nlk_client.screen.canvas import Box

MIN_WIDTH, MIN_HEIGHT = 80, 24
NAME_ROOM = 16  # Eight characters of the widest script fit in these cells.
_MAX_WIDTH, _MAX_HEIGHT = 180, 52

_MIN_WIDTH_WITH_SIDE = 116
_MIN_WIDTH_BESIDE_SIDE = 84
_MAX_SIDE_WIDTH = 40
_MIN_WIDTH_FOR_BIG_CARDS = 96
_BIG_HAND_ROWS, _SMALL_HAND_ROWS = 8, 6
_BAR_ROWS = 3  # The status, the call and the keys have a row each.
_SEATS_DOWN = 4  # The felt is high enough for a seat at the top, two at the side and one below.


class _Seating(NamedTuple):
    """How many players sit where, besides the one at the bottom."""

    each_side: int
    top: int
    bottom_corners: bool = False


_SEATING_BY_PLAYERS = {
    4: _Seating(each_side=1, top=1),
    5: _Seating(each_side=1, top=2),
    6: _Seating(each_side=2, top=1),
    7: _Seating(each_side=2, top=2),
    8: _Seating(each_side=2, top=3),
    9: _Seating(each_side=2, top=2, bottom_corners=True),
}


@dataclass(frozen=True)
class Layout:
    big: bool  # It is true if there is room for the bigger cards.
    status: Box
    felt: Box
    log: Box
    chat: Box | None
    call: Box
    hand: Box
    keys: Box
    seat_height: int

    @property
    def card_size(self) -> tuple[int, int]:
        return (7, 5) if self.big else (5, 3)

    @property
    def hand_margin(self) -> int:
        """Return the number of blank rows at the top of the hand's box."""
        return 1 if self.big else 0

    @property
    def seat_width(self) -> int:
        card_width, _ = self.card_size
        return card_width + 1 + NAME_ROOM

    @property
    def ring(self) -> Box:
        """Return the felt, less a margin that takes about half of the room to spare."""
        felt = self.felt
        centre_width = 48 if self.big else 36
        spare_columns = felt.width - 2 * self.seat_width - centre_width
        spare_rows = felt.height - _SEATS_DOWN * self.seat_height
        margin_x = spare_columns // 4
        margin_y = (spare_rows + 2) // 5
        return felt.centred(felt.width - 2 * margin_x, felt.height - 2 * margin_y)

    @property
    def centre(self) -> Box:
        ring = self.ring
        return ring.centred(ring.width - 2 * self.seat_width, ring.height - 2 * self.seat_height)

    def seats(self, players: int) -> list[Box]:
        """Return a box for each player, clockwise from the one at the bottom."""
        seating = _SEATING_BY_PLAYERS[players]
        ring, centre = self.ring, self.centre
        width, height = self.seat_width, self.seat_height
        left, right, bottom = ring.x, ring.right - width, ring.bottom - height
        middle = ring.centred(width, height).x

        side_rows = _spread(centre.y, centre.height, height, seating.each_side)
        # With few players a bout needs less room, so the side seats can move inwards.
        side_inset = 2 if players < 8 else 0
        top_inset = ring.width // 10 if seating.top == 2 else 0
        top_columns = _spread(ring.x + top_inset, ring.width - 2 * top_inset, width, seating.top)
        corner_inset = (middle - width - left) // 2

        places = [(middle, bottom)]
        if seating.bottom_corners:
            places.append((left + corner_inset, bottom))
        places += [(left + side_inset, y) for y in reversed(side_rows)]
        places += [(x, ring.y) for x in top_columns]
        places += [(right - side_inset, y) for y in side_rows]
        if seating.bottom_corners:
            places.append((right - corner_inset, bottom))
        return [Box(x, y, width, height) for x, y in places]


def lay_out(width: int, height: int, *, open_hands: bool) -> Layout:
    """Divide up a terminal. With `open_hands`, each seat needs room to list its cards."""
    whole = Box(0, 0, width, height).centred(min(width, _MAX_WIDTH), min(height, _MAX_HEIGHT))
    has_side = whole.width >= _MIN_WIDTH_WITH_SIDE
    if has_side:
        side_width = min(whole.width - _MIN_WIDTH_BESIDE_SIDE, _MAX_SIDE_WIDTH)
        log_rows = 0
    else:
        side_width = 0
        # The log starts with three rows, and gets a third of those beyond the minimum.
        log_rows = min(8, 3 + (whole.height - MIN_HEIGHT) // 3)
    main_width = whole.width - side_width

    big_seat_height = 7 if open_hands else 5
    big_felt_rows = whole.height - log_rows - _BIG_HAND_ROWS - _BAR_ROWS
    big = main_width >= _MIN_WIDTH_FOR_BIG_CARDS and big_felt_rows >= _SEATS_DOWN * big_seat_height
    hand_rows = _BIG_HAND_ROWS if big else _SMALL_HAND_ROWS
    seat_height = big_seat_height if big else 3

    status = Box(whole.x, whole.y, whole.width, 1)
    keys = Box(whole.x, whole.bottom - 1, whole.width, 1)
    hand = Box(whole.x, keys.y - hand_rows, main_width, hand_rows)
    call = Box(whole.x, hand.y - 1, main_width, 1)
    felt = Box(whole.x, status.bottom, main_width, call.y - log_rows - status.bottom)
    if has_side:
        side_rows = keys.y - status.bottom
        log = Box(felt.right + 2, status.bottom, side_width - 3, side_rows * 3 // 5)
        chat = Box(log.x, log.bottom + 1, log.width, side_rows - log.height - 1)
    else:
        log = Box(whole.x + 1, felt.bottom, main_width - 2, log_rows)
        chat = None
    return Layout(big, status, felt, log, chat, call, hand, keys, seat_height)


def _spread(start: int, room: int, size: int, count: int) -> list[int]:
    """Return where each of `count` things starts, if each is centred in an equal share of room."""
    middles = [start + (2 * share + 1) * room // (2 * count) for share in range(count)]
    return [middle - size // 2 for middle in middles]
