"""Phase one: build stacks from the talon, and push cards onto the others."""

import copy
from dataclasses import dataclass
from typing import Self

from nlk_net.game.cards import ACE, RANK, Card, in_order, lowest_rank
from nlk_net.game.events import Drew, Event, Gave, Kept, Trump
from nlk_net.game.moves import Move, split
from nlk_net.game.rules import Rules
from nlk_net.game.seats import phase_one_step
from nlk_net.game.view import View


@dataclass(slots=True)
class PhaseOne:
    rules: Rules
    stacks: list[list[Card]]  # by seat; the top card is last
    talon: list[Card]  # the top card is last
    to_move: int
    drawn: Card | None = None
    may_give_top: bool = True

    def legal_moves(self) -> list[Move]:
        card = self._card_to_give()
        gifts = [] if card is None else [f"give {seat}" for seat in self._stacks_that_fit(card)]
        if gifts and self.rules.giving == "must":
            return gifts
        return [*gifts, "draw" if self.drawn is None else "keep"]

    def play(self, move: Move) -> list[Event]:
        verb, target = split(move)
        if verb == "give":
            return self._give(int(target))
        return self._draw() if self.drawn is None else self._keep(self.drawn)

    def view(self, seat: int) -> View:
        return View(
            seat=seat,
            phase=1,
            hand=tuple(in_order(self.stacks[seat])),
            counts=tuple(map(len, self.stacks)),
            talon=len(self.talon),
            tops=tuple(stack[-1] if stack else "" for stack in self.stacks),
            drawn=self.drawn,
        )

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.stacks = [stack.copy() for stack in self.stacks]
        twin.talon = self.talon.copy()
        return twin

    def _card_to_give(self) -> Card | None:
        if self.drawn is not None:
            # The talon's last card is always kept, so nobody starts phase two empty-handed.
            return self.drawn if self.talon else None
        stack = self.stacks[self.to_move]
        return stack[-1] if stack and self.may_give_top else None

    def _stacks_that_fit(self, card: Card) -> list[int]:
        wraps = self.rules.ace_wraps and RANK[card] == lowest_rank(len(self.stacks))
        below = ACE if wraps else RANK[card] - 1
        return [
            seat
            for seat, stack in enumerate(self.stacks)
            if stack and RANK[stack[-1]] == below and seat != self.to_move
        ]

    def _give(self, to: int) -> list[Event]:
        if self.drawn is None:
            card = self.stacks[self.to_move].pop()
            self.may_give_top = self.rules.stack_gifts == "many"
        else:
            card, self.drawn = self.drawn, None
        self.stacks[to].append(card)
        return [Gave(self.to_move, to, card)]

    def _draw(self) -> list[Event]:
        self.drawn = self.talon.pop()
        self.may_give_top = False
        return [Drew(self.to_move, self.drawn)]

    def _keep(self, card: Card) -> list[Event]:
        seat = self.to_move
        self.stacks[seat].append(card)
        self.drawn = None
        if not self.talon:
            return [Kept(seat, card), Trump(seat, card)]
        self.to_move = (seat + phase_one_step(self.rules)) % len(self.stacks)
        self.may_give_top = True
        return [Kept(seat, card)]
