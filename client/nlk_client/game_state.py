"""A game as its public events show it."""

from nlk_net.game import Card
from nlk_net.game.cards import ORDER, SUIT, pack
from nlk_net.game.events import (
    Beat,
    Dealt,
    Discarded,
    Drew,
    Ended,
    Event,
    Gave,
    Kept,
    Led,
    Out,
    Threw,
    Took,
    Trump,
)


class GameState:
    """Events that cannot be true raise `ValueError` or `LookupError`."""

    def __init__(self, dealt: Dealt, seat: int | None) -> None:
        self.dealt = dealt
        self.events_seen = 0
        self.seat = seat  # ours; None for a watcher
        self.names = dealt.names
        self.hands = [[_known(card)] for card in dealt.cards]  # in phase one, top card last
        self.talon = len(pack(len(dealt.names))) - len(dealt.names)
        self.opener: int | None = None  # who began phase one
        self.draws: list[Card] = []
        self.drawn: Card | None = None
        self.trump: str | None = None
        self.attacker: int | None = None
        self.defender: int | None = None
        self.table: list[Card] = []
        self.out: list[int] = []
        self.ended: Ended | None = None
        if not len(dealt.names) == len(dealt.cards) == len(dealt.cuts):
            raise ValueError("the deal's lists differ in length")
        self._check_seats(dealt.dealer, seat)

    def apply(self, event: Event) -> None:
        self._check_seats(*(getattr(event, name, None) for name in ("seat", "to", "loser")))
        self.events_seen += 1
        if self.opener is None and isinstance(event, Drew | Gave):
            self.opener = event.seat
        match event:
            case Drew(_, card):
                self.drawn = _known(card)
                self.draws.append(card)
                self.talon -= 1
            case Kept(seat, card):
                self._place(card, seat, seat)
            case Gave(seat, to, card):
                self._place(card, seat, to)
            case Trump(seat, card):
                self.trump = SUIT[card]
            case Led(seat, to, card):
                self.attacker, self.defender = seat, to
                self._lay(card, seat)
            case Beat(seat, card) | Threw(seat, card):
                self._lay(card, seat)
            case Took(seat, cards):
                self.hands[seat] += cards
                self._clear(cards)
            case Discarded(cards):
                self._clear(cards)
            case Out(seat):
                self.out.append(seat)
            case Ended():
                self.ended = event

    def _place(self, card: Card, seat: int, to: int) -> None:
        if card != self.drawn:
            self.hands[seat].remove(card)
        self.drawn = None
        self.hands[to].append(card)

    def _lay(self, card: Card, seat: int) -> None:
        self.hands[seat].remove(card)
        self.table.append(card)

    def _clear(self, cards: tuple[Card, ...]) -> None:
        for card in cards:
            self.table.remove(card)
        self.attacker = self.defender = None

    def _check_seats(self, *seats: int | None) -> None:
        if any(seat is not None and not 0 <= seat < len(self.names) for seat in seats):
            raise ValueError("no such seat")


def _known(card: Card) -> Card:
    if card not in ORDER:
        raise ValueError("no such card")
    return card
