"""What a bot is given to choose from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TypeAlias

import msgspec

from nlk_net.game import Game, Move, Replay, Rules, View
from nlk_net.game.events import Event
from nlk_net.game.rules import STANDARD


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """All that a bot knows when it is to move. docs/bots.md describes each field."""

    legal: Sequence[Move]
    view: View
    random: Random = field(repr=False)
    rules: Rules = STANDARD
    events: Sequence[Event] = field(default=(), repr=False)  # They begin with the deal.
    # This much time is left for the move. None means no limit.
    seconds: float | None = field(default=None, compare=False)

    def game(self) -> Game:
        """Return a game of your own at this turn, rebuilt from the events, to copy and play on.

        In phase one each call makes a new guess at the talon's order, with `random`.
        """
        return replay_to(self.view.seat, self.events, self.rules, self.random).game


Strategy: TypeAlias = Callable[[Turn], Move]


def replay_to(seat: int, events: Sequence[Event], rules: Rules, random: Random) -> Replay:
    """Return the game up to the turn of `seat` that follows `events`. Raises `ValueError`."""
    replay = Replay.from_events(events, rules, random)
    # Those who were asked to throw in before this seat have passed, which caused no event.
    while replay.game.outcome or replay.game.to_move != seat:
        replay.play("pass")
    return replay


def turn_in(
    game: Game, events: Sequence[Event], random: Random, seconds: float | None = None
) -> Turn:
    """Return the turn of the seat to move. It holds nothing that the seat may not know."""
    return Turn(
        legal=game.legal_moves,
        view=game.view(game.to_move),
        random=random,
        rules=game.rules,
        events=tuple(events),
        seconds=seconds,
    )


class Position(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A turn as plain data, to be saved or sent to another process."""

    seat: int
    seed: str  # It seeds `Turn.random` at the seat's first turn.
    rules: Rules
    events: tuple[Event, ...]
    module_seed: str = "0"  # `random` and NumPy were seeded with it before the game.

    def turns(self) -> Iterator[Turn]:
        """Yield the seat's earlier turns in this game, and last this one. Raises `ValueError`."""
        random = Random(self.seed)
        replay = self._replay()
        for game, _, events_so_far in replay.steps():
            if game.to_move == self.seat:
                yield turn_in(game, self.events[:events_so_far], random)
        yield turn_in(replay.game, self.events, random)

    def turn(self) -> Turn:
        """Return this turn. Raises `ValueError` if the events do not lead to it."""
        return turn_in(self._replay().game, self.events, Random(self.seed))

    def _replay(self) -> Replay:
        return replay_to(self.seat, self.events, self.rules, Random(0))
