"""Phase two: shed the cards in bouts."""

from collections.abc import Container, Hashable, Iterable
from typing import Self

from nlk_net.game.bits import LAID, Bits, answers, beaters, bits_of, cards_in, leads, throws
from nlk_net.game.cards import SUIT, Card
from nlk_net.game.events import Beat, Discarded, Ended, Event, Led, Out, Threw, Took
from nlk_net.game.moves import Move
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.rules import Rules
from nlk_net.game.seats import around, phase_two_step
from nlk_net.game.view import View

# Without a limit, players who keep taking would pass their cards round for ever.
STALEMATE_BOUTS = 50


class PhaseTwo:
    """A position of phase two.

    The table tells where a bout stands. It is empty before the lead, has an odd number of cards
    while the defender must answer, and an even number while the others are asked to throw in.
    """

    to_move: int
    legal: tuple[Move, ...]  # No move is legal once the game is over.

    def __init__(
        self,
        rules: Rules,
        hands: Iterable[Iterable[Card]],
        trump: str,
        attacker: int,
        out: Container[int] = (),
    ) -> None:
        self.rules = rules
        self.trump = trump
        self.hands = [bits_of(hand) for hand in hands]
        self.table: tuple[Card, ...] = ()
        self.ranks: Bits = 0  # The set holds every card of the ranks on the table.
        self.to_ask: list[int] = []  # These seats can still throw in, in this order.
        self.idle_bouts = 0  # The count restarts when a card is discarded or a player goes out.
        self.outcome: Ended | None = None
        self._beaters = beaters(trump)
        order = around(attacker, phase_two_step(rules), len(self.hands))
        # The players who are not out are listed in playing order, from the attacker on.
        self.in_play = [seat for seat in order if seat not in out]
        self.next_bout()

    @classmethod
    def after(cls, first: PhaseOne) -> Self:
        """Return the start of phase two. The last card names trumps, and its keeper attacks."""
        seat = first.to_move
        return cls(first.rules, first.stacks, SUIT[first.stacks[seat][-1]], seat)

    def play(self, move: Move) -> list[Event]:
        if move == "take":
            return self._take()
        if move == "pass":
            self.to_ask = self.to_ask[1:]
            return self._ask([])
        card, bit, rank = LAID[move]
        seat, defender = self.to_move, self.defender
        self.hands[seat] ^= bit
        self.table += (card,)
        self.ranks |= rank
        if seat == defender:
            self.to_ask = self._throwers()
            return self._ask([Beat(seat, card)])
        self.to_move = defender
        self.legal = answers(self.hands[defender] & self._beaters[bit])
        if len(self.table) == 1:
            return [Led(seat, defender, card)]
        return [Threw(seat, card)]

    def view(self, seat: int) -> View:
        return View(
            seat=seat,
            phase=2,
            hand=cards_in(self.hands[seat]),
            counts=tuple(map(int.bit_count, self.hands)),
            talon=0,
            trump=self.trump,
            attacker=self.attacker,
            defender=self.defender,
            table=self.table,
        )

    def key(self) -> Hashable:
        turn = self.to_move, self.idle_bouts, *self.in_play
        return self.rules, self.trump, self.table, turn, *self.hands

    def copy(self) -> Self:
        # Only `hands` needs a copy of its own. The other values are replaced, and never changed.
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__.copy()
        twin.hands = self.hands.copy()
        return twin

    def _throwers(self) -> list[int]:
        """Return the players who can throw in, in the order in which they are asked."""
        hands, defender = self.hands, self.defender
        limit = len(self.in_play) if self.rules.throw_limit == "holding" else len(hands)
        throwers = []
        if len(self.table) < 2 * limit and hands[defender]:
            for seat in self.in_play:
                if hands[seat] & self.ranks and seat != defender:
                    throwers.append(seat)
        return throwers

    def _ask(self, events: list[Event]) -> list[Event]:
        """Ask the next player to throw in, or end the bout. Return `events` and what follows."""
        if not self.to_ask:
            return self._end_bout(events, next_attacker=1)
        self.to_move = self.to_ask[0]
        self.legal = throws(self.hands[self.to_move] & self.ranks)
        return events

    def _take(self) -> list[Event]:
        if self.rules.take == "all":
            taken, self.table = self.table, ()
        else:
            taken, self.table = self.table[-1:], self.table[:-1]
        self.hands[self.defender] |= bits_of(taken)
        return self._end_bout([Took(self.defender, taken)], next_attacker=2)

    def _end_bout(self, events: list[Event], next_attacker: int) -> list[Event]:
        """Discard, let players go out, and go on. `next_attacker` is a place in `in_play`."""
        hands, before = self.hands, self.in_play
        self.in_play = before[next_attacker:] + before[:next_attacker]
        self.idle_bouts += 1
        if self.table:
            events.append(Discarded(self.table))
            self.idle_bouts = 0
        self.table, self.ranks = (), 0
        for seat in before:
            if not hands[seat]:
                events.append(Out(seat))
                self.in_play.remove(seat)
                self.idle_bouts = 0
        self.next_bout()
        if self.outcome:
            events.append(self.outcome)
        return events

    def next_bout(self) -> None:
        """Start the next bout, or end the game."""
        if not self.in_play:
            self.outcome = Ended("draw")
        elif len(self.in_play) == 1:
            self.outcome = Ended("last_holder", self.in_play[0])
        else:
            self.to_move = self.attacker = self.in_play[0]
            self.defender = self.in_play[1]
            self.legal = leads(self.hands[self.attacker])
            if self.idle_bouts == STALEMATE_BOUTS:
                self.outcome = Ended("stalemate")
        if self.outcome:
            self.legal = ()
