"""One game, from the deal to the last card."""

import copy
from collections.abc import Hashable, Sequence
from typing import Self

from nlk_net.game import position_text
from nlk_net.game.cards import Card, pack
from nlk_net.game.events import Ended, Event
from nlk_net.game.moves import Move, why_illegal
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.rules import STANDARD, Rules
from nlk_net.game.seats import dealing_order
from nlk_net.game.view import View


class IllegalMove(ValueError):
    """The move is not one of the legal ones. The message says why."""


class _NoSuchSeat(ValueError, IndexError):
    """A seat is not at the table. The public API lets callers catch either base class."""


class Game:
    """A game dealt from `deck`, top card first. The same moves always give the same events."""

    to_move: int  # This seat is to move. It means nothing once there is an `outcome`.
    legal_moves: tuple[Move, ...]  # There is at least one until there is an `outcome`.

    def __init__(
        self, deck: Sequence[Card], *, players: int, dealer: int, rules: Rules = STANDARD
    ) -> None:
        cards = pack(players)
        if len(deck) != len(cards) or not set(deck).issuperset(cards):
            raise ValueError(f"the deck is not the pack for {players} players")
        if not 0 <= dealer < players:
            raise ValueError(f"the dealer must be a seat from 0 to {players - 1}")
        self.players = players
        self.dealer = dealer
        self.rules = rules
        self.outcome: Ended | None = None
        order = dealing_order(dealer, players, rules)
        self.first_cards = tuple([deck[order.index(seat)] for seat in range(players)])
        stacks = [[card] for card in self.first_cards]
        talon = list(reversed(deck[players:]))
        self._phase: PhaseOne | PhaseTwo = PhaseOne(rules, stacks, talon, order[0])
        self.to_move, self.legal_moves = self._phase.to_move, self._phase.legal

    def __repr__(self) -> str:
        state = self.outcome or f"seat {self.to_move} to move"
        return f"<Game of {self.players}: {state}>"

    def play(self, move: Move) -> list[Event]:
        """Make a move, and return what it caused. An `IllegalMove` changes nothing."""
        if move not in self.legal_moves:
            if not isinstance(move, str):
                raise IllegalMove(
                    f"A move is one of the strings in `legal_moves`, not {type(move)}."
                )
            raise IllegalMove(why_illegal(move, self.legal_moves, self.view(self.to_move)))
        phase = self._phase
        events = phase.play(move)
        if not phase.legal:
            if isinstance(phase, PhaseTwo):
                self.outcome = phase.outcome
            else:
                phase = self._phase = PhaseTwo.after(phase)
        self.to_move = phase.to_move
        self.legal_moves = phase.legal
        return events

    def view(self, seat: int) -> View:
        """Return what that seat sees. Raises `ValueError` for a seat that is not at the table."""
        if not 0 <= seat < self.players:
            raise _NoSuchSeat(f"the seats are 0 to {self.players - 1}, not {seat}")
        return self._phase.view(seat)

    def key(self) -> Hashable:
        """Return a key that is equal for positions that play on alike, however they arose."""
        return self._phase.key()

    def to_text(self) -> str:
        """Return the position as one line, which includes the talon's order. See docs/bots.md."""
        return position_text.write(self._phase, self.dealer)

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Return the game at a position from `to_text`. Raises `ValueError`.

        Its `first_cards` are empty, since the text does not tell them.

        >>> Game.from_text("2 7C,AS/8C/out/out - S 0 0 1 0 0 -").legal_moves
        ('lead 7C', 'lead AS')
        """
        game = cls.__new__(cls)
        phase, game.players, game.dealer = position_text.read(text)
        game._phase = phase
        game.rules = phase.rules
        game.first_cards = ()
        game.outcome = phase.outcome if isinstance(phase, PhaseTwo) else None
        game.to_move, game.legal_moves = phase.to_move, phase.legal
        return game

    def copy(self) -> Self:
        """Return a game at the same position, which can be played on without changing this one."""
        twin = copy.copy(self)
        twin._phase = self._phase.copy()
        return twin


def phase_of(game: Game) -> PhaseOne | PhaseTwo:
    """Return the game's present phase, for our own searches. It is no part of the public API."""
    return game._phase
