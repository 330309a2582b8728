"""What a bot is given to choose from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TypeAlias

from nlk_net.game import Game, Move, Rules, View
from nlk_net.game.events import Event
from nlk_net.game.retracing import dealt_again, retrace
from nlk_net.game.rules import STANDARD


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    legal: Sequence[Move]
    view: View
    random: Random = field(repr=False)
    rules: Rules = STANDARD
    events: Sequence[Event] = field(default=(), repr=False)  # from the deal on

    def game(self) -> Game:
        """A game of your own at this turn, rebuilt from the events, to copy and play on.

        In phase one each call makes a new guess at the talon's order, with `random`.
        """
        game = dealt_again(self.events, self.rules, self.random)
        for _ in retrace(game, self.events, self.view.seat):
            pass
        return game


Strategy: TypeAlias = Callable[[Turn], Move]


def turn_in(game: Game, events: Sequence[Event], random: Random) -> Turn:
    """The turn of the seat to move. It holds nothing that the seat may not know."""
    return Turn(
        legal=game.legal_moves,
        view=game.view(game.to_move),
        random=random,
        rules=game.rules,
        events=tuple(events),
    )
