"""Where things go, for a terminal of a given size."""

from dataclasses import dataclass

from nlk_client.screen.canvas import Box

MIN_WIDTH, MIN_HEIGHT = 80, 24
_NAME_ROOM = 16  # eight characters of the widest script
_MAX_WIDTH, _MAX_HEIGHT = 180, 52

# By players: how many sit in each bottom corner, on each side, and along the top.
_PLACES = {4: (0, 1, 1), 5: (0, 1, 2), 6: (0, 2, 1), 7: (0, 2, 2), 8: (0, 2, 3), 9: (1, 2, 2)}


@dataclass(frozen=True)
class Layout:
    big: bool  # cards of 7 by 5 cells, not 5 by 3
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
    def seat_width(self) -> int:
        return self.card_size[0] + 1 + _NAME_ROOM

    @property
    def ring(self) -> Box:
        """The felt, less what margin there is room for."""
        felt = self.felt
        spare_x = felt.width - 2 * self.seat_width - (48 if self.big else 36)
        spare_y = felt.height - 4 * self.seat_height
        return felt.centred(felt.width - spare_x // 4 * 2, felt.height - (spare_y + 2) // 5 * 2)

    @property
    def centre(self) -> Box:
        ring = self.ring
        return ring.centred(ring.width - 2 * self.seat_width, ring.height - 2 * self.seat_height)

    def seats(self, players: int) -> list[Box]:
        """Clockwise, from the one at the bottom."""
        corners, sides, top = _PLACES[players]
        ring, centre, width, height = self.ring, self.centre, self.seat_width, self.seat_height
        left, right, bottom = ring.x, ring.right - width, ring.bottom - height
        rows = _spread(centre.y, centre.height, height, sides)
        inset = ring.width // 10 if top == 2 else 0
        # With few players a bout needs less room, so the side seats can move inwards.
        edge = 2 if players < 8 else 0
        middle = ring.centred(width, height).x
        indent = (middle - width - left) // 2
        spots = [
            (middle, bottom),
            *[(left + indent, bottom)] * corners,
            *((left + edge, y) for y in reversed(rows)),
            *((x, ring.y) for x in _spread(ring.x + inset, ring.width - 2 * inset, width, top)),
            *((right - edge, y) for y in rows),
            *[(right - indent, bottom)] * corners,
        ]
        return [Box(x, y, width, height) for x, y in spots]


def lay_out(width: int, height: int, *, open_hands: bool) -> Layout:
    whole = Box(0, 0, width, height).centred(min(width, _MAX_WIDTH), min(height, _MAX_HEIGHT))
    x, top = whole.x, whole.y + 1
    side = min(whole.width - 84, 40) if whole.width >= 116 else 0
    main = whole.width - side
    big_seat = 7 if open_hands else 5
    log_rows = 0 if side else min(8, 3 + (whole.height - MIN_HEIGHT) // 3)
    big = main >= 96 and whole.height - log_rows - 11 >= 4 * big_seat
    hand_rows = 8 if big else 6
    keys = Box(x, whole.bottom - 1, whole.width, 1)
    hand = Box(x, keys.y - hand_rows, main, hand_rows)
    call = Box(x, hand.y - 1, main, 1)
    felt = Box(x, top, main, call.y - log_rows - top)
    log, chat = Box(x + 1, felt.bottom, main - 2, log_rows), None
    if side:
        rows = keys.y - top
        log = Box(x + main + 2, top, side - 3, rows * 3 // 5)
        chat = Box(log.x, log.bottom + 1, log.width, rows - log.height - 1)
    status = Box(x, whole.y, whole.width, 1)
    return Layout(big, status, felt, log, chat, call, hand, keys, big_seat if big else 3)


def _spread(start: int, room: int, size: int, count: int) -> list[int]:
    return [start + (2 * n + 1) * room // (2 * count) - size // 2 for n in range(count)]
