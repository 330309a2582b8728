"""Phase two: shed the cards in bouts."""

import copy
from collections.abc import Iterable
from typing import Self

from nlk_net.game.cards import RANK, Card, beats, in_order
from nlk_net.game.events import Beat, Discarded, Ended, Event, Led, Out, Threw, Took
from nlk_net.game.moves import Move, split
from nlk_net.game.rules import Rules
from nlk_net.game.seats import around, phase_two_step
from nlk_net.game.view import View

# Without a limit, players who keep taking would pass their cards round for ever.
STALEMATE_BOUTS = 50


class PhaseTwo:
    """The table tells where a bout stands: empty before the lead, an odd number of cards while
    the defender must answer, an even number while the others are asked to throw in.
    """

    def __init__(
        self, rules: Rules, hands: Iterable[Iterable[Card]], trump: str, attacker: int
    ) -> None:
        self.rules = rules
        self.hands = [in_order(hand) for hand in hands]
        self.trump = trump
        self.table: list[Card] = []
        self.to_ask: list[int] = []
        self.idle_bouts = 0
        self._start_bout(attacker)

    @property
    def to_move(self) -> int:
        if self.to_ask:
            return self.to_ask[0]
        return self.defender if self.table else self.attacker

    def legal_moves(self) -> list[Move]:
        if self.to_ask:
            return [*(f"throw {card}" for card in self._matching(self.to_move)), "pass"]
        hand = self.hands[self.to_move]
        if not self.table:
            return [f"lead {card}" for card in hand]
        attack = self.table[-1]
        return [*(f"beat {card}" for card in hand if beats(card, attack, self.trump)), "take"]

    def play(self, move: Move) -> list[Event]:
        verb, card = split(move)
        if verb == "take":
            return self._take()
        if verb == "pass":
            self.to_ask = self.to_ask[1:]
            return [] if self.to_ask else self._end_bout(self.defender)
        seat = self.to_move
        self.hands[seat].remove(card)
        self.table.append(card)
        if verb == "lead":
            return [Led(seat, self.defender, card)]
        if verb == "throw":
            self.to_ask = []
            return [Threw(seat, card)]
        self.to_ask = self._throwers()
        return [Beat(seat, card), *([] if self.to_ask else self._end_bout(self.defender))]

    def view(self, seat: int) -> View:
        return View(
            seat=seat,
            phase=2,
            hand=tuple(self.hands[seat]),
            counts=tuple(map(len, self.hands)),
            talon=0,
            trump=self.trump,
            attacker=self.attacker,
            defender=self.defender,
            table=tuple(self.table),
        )

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.hands = [hand.copy() for hand in self.hands]
        twin.table = self.table.copy()
        return twin

    def _start_bout(self, first: int) -> None:
        order = around(first, phase_two_step(self.rules), len(self.hands))
        # Who is not out, in playing order from the attacker.
        self.in_play = [seat for seat in order if self.hands[seat]]
        if len(self.in_play) > 1:
            self.attacker, self.defender = self.in_play[:2]

    def _matching(self, seat: int) -> list[Card]:
        ranks = {RANK[card] for card in self.table}
        return [card for card in self.hands[seat] if RANK[card] in ranks]

    def _throwers(self) -> list[int]:
        limit = len(self.in_play if self.rules.throw_limit == "holding" else self.hands)
        if len(self.table) // 2 >= limit or not self.hands[self.defender]:
            return []
        return [seat for seat in self.in_play if seat != self.defender and self._matching(seat)]

    def _take(self) -> list[Event]:
        start = 0 if self.rules.take == "all" else -1
        took = Took(self.defender, tuple(self.table[start:]))
        del self.table[start:]
        self.hands[took.seat] = in_order([*self.hands[took.seat], *took.cards])
        return [took, *self._end_bout(took.seat + phase_two_step(self.rules))]

    def _end_bout(self, next_attacker: int) -> list[Event]:
        events: list[Event] = [Discarded(tuple(self.table))] if self.table else []
        events += [Out(seat) for seat in self.in_play if not self.hands[seat]]
        self.idle_bouts = 0 if events else self.idle_bouts + 1
        self.table = []
        self._start_bout(next_attacker)
        if not self.in_play:
            events.append(Ended("draw"))
        elif len(self.in_play) == 1:
            events.append(Ended("last_holder", self.in_play[0]))
        elif self.idle_bouts == STALEMATE_BOUTS:
            events.append(Ended("stalemate"))
        return events
