"""Phase one: build stacks from the talon, and push cards onto the others."""

import copy
from collections.abc import Hashable
from functools import cache
from typing import Self

from nlk_net.game.cards import ACE, CARDS, MAX_PLAYERS, RANK, Card, in_order, lowest_rank
from nlk_net.game.events import Drew, Event, Gave, Kept, Trump
from nlk_net.game.moves import Move
from nlk_net.game.rules import Rules
from nlk_net.game.seats import phase_one_step
from nlk_net.game.view import View

_GIFTS = [f"give {seat}" for seat in range(MAX_PLAYERS)]
_RECEIVERS = {gift: seat for seat, gift in enumerate(_GIFTS)}


class PhaseOne:
    """A position of phase one.

    A card fits another player's stack if it is one rank above that stack's top. In a turn the
    player may first give away their own top card. Then they draw, and give each drawn card away,
    until they keep one.
    """

    legal: tuple[Move, ...]  # No move is legal once the talon's last card is kept.

    def __init__(
        self, rules: Rules, stacks: list[list[Card]], talon: list[Card], to_move: int
    ) -> None:
        self.rules = rules
        self.stacks = stacks  # Each seat has a stack, whose top card is last.
        self.talon = talon  # The top card is last.
        self.to_move = to_move
        self.drawn: Card | None = None
        self._step = phase_one_step(rules)
        self._rank_below = _rank_below(len(stacks), rules.ace_wraps)
        self._top_ranks = [RANK[stack[-1]] if stack else None for stack in stacks]
        self._offer_top()

    def play(self, move: Move) -> list[Event]:
        if move == "draw":
            card = self.drawn = self.talon.pop()
            if self.talon:
                self.legal = self._choices(card, ("keep",))
            else:
                # The talon's last card is always kept, so nobody starts phase two empty-handed.
                self.legal = ("keep",)
            return [Drew(self.to_move, card)]
        if move == "keep":
            return self._keep()
        return self._give(_RECEIVERS[move])

    def view(self, seat: int) -> View:
        return View(
            seat=seat,
            phase=1,
            hand=tuple(in_order(self.stacks[seat])),
            counts=tuple(map(len, self.stacks)),
            talon=len(self.talon),
            tops=tuple([stack[-1] if stack else "" for stack in self.stacks]),
            drawn=self.drawn,
        )

    def key(self) -> Hashable:
        piles = map(tuple, (self.talon, *self.stacks))
        return self.rules, self.to_move, self.drawn, self.legal, *piles

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.stacks = [stack.copy() for stack in self.stacks]
        twin.talon = self.talon.copy()
        twin._top_ranks = self._top_ranks.copy()
        return twin

    def _offer_top(self) -> None:
        stack = self.stacks[self.to_move]
        self.legal = self._choices(stack[-1], ("draw",)) if stack else ("draw",)

    def _choices(self, card: Card, otherwise: tuple[Move]) -> tuple[Move, ...]:
        """Return the gifts of this card, and the move `otherwise` if the rules leave it open."""
        below = self._rank_below[card]
        if below not in self._top_ranks:
            return otherwise
        gifts: tuple[Move, ...] = ()
        for seat, rank in enumerate(self._top_ranks):
            if rank == below and seat != self.to_move:
                gifts += (_GIFTS[seat],)
        if gifts and self.rules.giving == "must":
            return gifts
        return gifts + otherwise

    def _give(self, to: int) -> list[Event]:
        seat = self.to_move
        stack = self.stacks[seat]
        from_stack = self.drawn is None
        card = stack.pop() if self.drawn is None else self.drawn
        self.drawn = None
        self.stacks[to].append(card)
        self._top_ranks[to] = RANK[card]
        self.legal = ("draw",)
        if from_stack:
            self._top_ranks[seat] = RANK[stack[-1]] if stack else None
            if self.rules.stack_gifts == "many":
                self._offer_top()
        return [Gave(seat, to, card)]

    def _keep(self) -> list[Event]:
        seat, card = self.to_move, self.drawn
        assert card
        self.drawn = None
        self.stacks[seat].append(card)
        self._top_ranks[seat] = RANK[card]
        if not self.talon:
            self.legal = ()
            return [Kept(seat, card), Trump(seat, card)]
        self.to_move = (seat + self._step) % len(self.stacks)
        self._offer_top()
        return [Kept(seat, card)]


@cache
def _rank_below(players: int, ace_wraps: bool) -> dict[Card, int]:
    """Return, for each card, the rank that it fits onto."""
    below = {}
    for card in CARDS:
        if ace_wraps and RANK[card] == lowest_rank(players):
            below[card] = ACE
        else:
            below[card] = RANK[card] - 1
    return below
