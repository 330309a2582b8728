"""A game as its events show it.

`Game` decides what may happen, and so it needs the talon's order and must know every house rule.
Somebody who only follows a game has neither: the talon is hidden, and a newer host may have more
rules. `PublicState` is for them. It moves the cards as the events say, and judges no move.
"""

import copy
from collections.abc import Sequence
from typing import Self

from nlk_net.game import events
from nlk_net.game.cards import ORDER, SUIT, Card, pack
from nlk_net.game.rules import Rules
from nlk_net.game.seats import around, phase_one_step, phase_two_step

_OF_PHASE_ONE = (events.Drew, events.Kept, events.Gave, events.Trump)
_OF_EITHER_PHASE = (events.Dealt, events.Ended)


class PublicState:
    """What anybody with a perfect memory knows about a game.

    Apply every event in order, `dealt` included. One that cannot be true raises `ValueError` or
    `LookupError`.
    """

    def __init__(self, dealt: events.Dealt, rules: Rules) -> None:
        self.dealt = dealt
        self.rules = rules
        self.events: list[events.Event] = []
        self.names = dealt.names
        # In phase one, the top card is last.
        self.hands = [[_checked(card)] for card in dealt.cards]
        self.talon = len(pack(len(dealt.names))) - len(dealt.names)
        self.draws: list[Card] = []
        self.drawn: Card | None = None
        self.gave_own = False  # It is true if the last card that was placed came off a stack.
        self.trump: str | None = None
        self.attacker: int | None = None
        self.defender: int | None = None
        self.table: list[Card] = []
        self.out: list[int] = []
        self.ended: events.Ended | None = None
        if not len(dealt.names) == len(dealt.cards) == len(dealt.cuts):
            raise ValueError("the deal's lists differ in length")
        self.check_seat(dealt.dealer)

    @property
    def step(self) -> int:
        """Return the direction of play in the present phase: 1 for clockwise, or -1."""
        if self.trump is None:
            return phase_one_step(self.rules)
        return phase_two_step(self.rules)

    def copy(self) -> Self:
        """Return a state that stays as it is when this one moves on."""
        twin = copy.copy(self)
        twin.events, twin.draws = list(self.events), list(self.draws)
        twin.hands = [list(hand) for hand in self.hands]
        twin.table, twin.out = list(self.table), list(self.out)
        return twin

    def apply(self, event: events.Event) -> None:
        self._check(event)
        self.events.append(event)
        match event:
            case events.Drew(_, card):
                self.drawn = _checked(card)
                self.draws.append(card)
                self.talon -= 1
            case events.Kept(seat, card):
                self._place(card, seat, seat)
            case events.Gave(seat, to, card):
                self._place(card, seat, to)
            case events.Trump(seat, card):
                self.trump = SUIT[card]
                self._next_bout(seat)
            case events.Led(seat, to, card):
                self.attacker, self.defender = seat, to
                self._lay(card, seat)
            case events.Beat(seat, card) | events.Threw(seat, card):
                self._lay(card, seat)
            case events.Took(seat, cards):
                self.hands[seat] += cards
                self._clear(cards)
                self._next_bout(seat + self.step)
            case events.Discarded(cards):
                self._discard(cards)
            case events.Out(seat):
                self.out.append(seat)
            case events.Ended():
                self.ended = event

    def check_seat(self, seat: int | None) -> None:
        """Raise `ValueError` unless `seat` is at this table, or is None."""
        if seat is not None and not 0 <= seat < len(self.names):
            raise ValueError("no such seat")

    def _check(self, event: events.Event) -> None:
        for field in ("seat", "to", "loser"):
            self.check_seat(getattr(event, field, None))
        if self.ended or (self.events and isinstance(event, events.Dealt)):
            raise ValueError("not of this game")
        if isinstance(event, _OF_EITHER_PHASE):
            return
        in_phase_one = self.trump is None
        if isinstance(event, _OF_PHASE_ONE) != in_phase_one:
            raise ValueError("not of this phase")

    def _place(self, card: Card, seat: int, to: int) -> None:
        self.gave_own = card != self.drawn
        if self.gave_own:
            self.hands[seat].remove(card)
        self.drawn = None
        self.hands[to].append(card)

    def _lay(self, card: Card, seat: int) -> None:
        self.hands[seat].remove(card)
        self.table.append(card)

    def _clear(self, cards: tuple[Card, ...]) -> None:
        for card in cards:
            self.table.remove(card)

    def _discard(self, cards: tuple[Card, ...]) -> None:
        self._clear(cards)
        # After a take the next bout is already set up. Otherwise the defender attacks next.
        if not isinstance(self.events[-2], events.Took) and self.defender is not None:
            self._next_bout(self.defender)

    def _next_bout(self, first: int) -> None:
        """Make the first two players with cards, from seat `first` on, attacker and defender."""
        holders = [seat for seat in around(first, self.step, len(self.names)) if self.hands[seat]]
        if len(holders) > 1:
            self.attacker, self.defender = holders[:2]
        else:
            self.attacker = self.defender = None


def state_after(history: Sequence[events.Event], rules: Rules) -> PublicState:
    """Return the state after these events, of which the first is the deal."""
    dealt = history[0]
    assert isinstance(dealt, events.Dealt)
    state = PublicState(dealt, rules)
    for event in history:
        state.apply(event)
    return state


def _checked(card: Card) -> Card:
    if card not in ORDER:
        raise ValueError("no such card")
    return card
