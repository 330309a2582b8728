"""What one side can force before the present bout ends, found by trying every way to play it."""

from collections.abc import Callable, Container, Hashable
from typing import TypeAlias

from nlk_net.bots.search.solver import TooBig, after
from nlk_net.game.phase_two import PhaseTwo

# A bout among many large hands has too many ways to be played. Nothing is then said of it.
_MOST_POSITIONS = 600

# A goal is given the position after the bout, and whether the defender took.
Goal: TypeAlias = Callable[[PhaseTwo, bool], bool]


class Bout:
    """The rest of the bout in which a move has just been made, which may have ended it."""

    def __init__(self, position: PhaseTwo, *, took: bool = False) -> None:
        self._position = position
        self._took = took

    def can_force(self, side: Container[int], goal: Goal) -> bool | None:
        """Return whether these seats can reach the goal against all others, or None if unknown."""
        known: dict[Hashable, bool] = {}

        def is_reached(position: PhaseTwo, took: bool) -> bool:
            if not position.table:
                return goal(position, took)
            key = (position.to_move, position.table[-1], len(position.table), *position.hands)
            if key not in known:
                if len(known) >= _MOST_POSITIONS:
                    raise TooBig
                results = (
                    is_reached(after(position, move), move == "take") for move in position.legal
                )
                known[key] = any(results) if position.to_move in side else all(results)
            return known[key]

        try:
            return is_reached(self._position, self._took)
        except TooBig:
            return None

    def avoids_take(self, defender: int) -> bool | None:
        return self.can_force([defender], lambda _end, took: not took)

    def forces_take(self, seat: int) -> bool | None:
        return self.can_force([seat], lambda _end, took: took)

    def goes_out(self, seat: int) -> bool | None:
        return self.can_force([seat], lambda end, _took: not end.hands[seat])

    def keeps_in(self, seat: int, other: int) -> bool | None:
        return self.can_force([seat], lambda end, _took: bool(end.hands[other]))

    def fewest_cards(self, seat: int) -> int | None:
        """Return the fewest cards with which a seat can be sure to end the bout, or None."""
        count = self._position.hands[seat].bit_count()
        # The count rises until it can be kept to, and then falls for as long as it still can.
        while (enough := self._ends_with_at_most(seat, count)) is False:
            count += 1
        while enough and count > 0:
            enough = self._ends_with_at_most(seat, count - 1)
            if enough:
                count -= 1
        return None if enough is None else count

    def _ends_with_at_most(self, seat: int, count: int) -> bool | None:
        return self.can_force([seat], lambda end, _took: end.hands[seat].bit_count() <= count)
