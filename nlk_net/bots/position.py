"""A bot's turn as plain data, to be saved or sent to another process."""

from collections.abc import Iterator
from random import Random

import msgspec

from nlk_net.bots.turn import Turn, turn_in
from nlk_net.game import Rules
from nlk_net.game.events import Event
from nlk_net.game.retracing import dealt_again, retrace


class Position(msgspec.Struct, frozen=True, kw_only=True):
    seat: int
    seed: str  # of `Turn.random`, at the seat's first turn
    rules: Rules
    events: tuple[Event, ...]

    def turns(self) -> Iterator[Turn]:
        """Each turn that the seat has had in this game, and last this one. Raises `ValueError`."""
        random = Random(self.seed)
        game = dealt_again(self.events, self.rules, Random(0))
        for _, known in retrace(game, self.events, self.seat):
            if game.to_move == self.seat:
                yield turn_in(game, self.events[:known], random)
        if game.outcome:
            raise ValueError("the game is over")
        yield turn_in(game, self.events, random)

    def turn(self) -> Turn:
        *_, last = self.turns()
        return last
