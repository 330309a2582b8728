"""Endgames solved exactly: can the other players, all together, make one seat lose?

Every card is known in phase two, so a small endgame can be searched to its end. A position is
*safe* for the seat if it cannot be made to lose. At the seat's own turn one safe move is enough,
and at anybody else's turn every move must be safe. The search tries the `normal` bot's move first,
stops at the first move that settles a position, and remembers each position that it has settled.

The search always ends. Between two players no position can come round again: until cards are
discarded, the same player attacks with ever fewer cards. With more players, the count of idle
bouts ends every line.
"""

from collections.abc import Callable, Hashable
from math import inf

from nlk_net.bots.yardstick import usual_first
from nlk_net.game import Move
from nlk_net.game.bits import bits_of
from nlk_net.game.phase_two import STALEMATE_BOUTS, PhaseTwo

DUEL_CARDS = 14  # A duel is small if it has at most this many cards.
_LONGEST_LINE = 150  # This many moves stay within Python's stack.


class TooBig(Exception):
    """The position cannot be solved within the solver's limit."""


def cards_left(phase: PhaseTwo) -> int:
    """Return the number of cards in the hands and on the table."""
    return sum(map(int.bit_count, phase.hands)) + len(phase.table)


def is_small_duel(phase: PhaseTwo) -> bool:
    """Return whether two players are left, with few enough cards to solve the position."""
    return len(phase.in_play) == 2 and cards_left(phase) <= DUEL_CARDS


def after(phase: PhaseTwo, move: Move) -> PhaseTwo:
    """Return the position after `move`, and leave `phase` as it is."""
    phase = phase.copy()
    phase.play(move)
    return phase


class Solver:
    """A solver for the positions of one game, from the side of one seat.

    Its methods raise `TooBig` once it has settled `most_positions`. `solve_bout`, if given, is a
    quicker way to tell whether a duel is safe at the start of a bout.
    """

    def __init__(
        self,
        seat: int,
        most_positions: float = inf,
        solve_bout: Callable[[PhaseTwo], bool] | None = None,
    ) -> None:
        self._seat = seat
        self._most_positions = most_positions
        self._solve_bout = solve_bout
        self._safe: dict[Hashable, bool] = {}
        self._depths: dict[Hashable, int] = {}

    def is_safe(self, phase: PhaseTwo, moves_made: int = 0) -> bool:
        """Return whether the seat can avoid losing, whatever the others do."""
        if self._has_finished(phase):
            return phase.outcome is None or phase.outcome.loser != self._seat
        if self._solve_bout and not phase.table and not _may_stall(phase):
            return self._solve_bout(phase)
        key = _key(phase)
        if key in self._safe:
            return self._safe[key]
        if len(self._safe) >= self._most_positions or moves_made > _LONGEST_LINE:
            raise TooBig

        # The seat looks for a safe move, and the others look for an unsafe one.
        mover_wants_safety = phase.to_move == self._seat
        safe = not mover_wants_safety
        for move in usual_first(phase.legal, phase.trump):
            if self.is_safe(after(phase, move), moves_made + 1) == mover_wants_safety:
                safe = mover_wants_safety
                break
        self._safe[key] = safe
        return safe

    def safe_moves(self, phase: PhaseTwo) -> list[Move]:
        """Return the legal moves after which the seat is safe."""
        return [move for move in phase.legal if self.is_safe(after(phase, move))]

    def first_safe_move(self, phase: PhaseTwo) -> Move | None:
        """Return the first legal move after which the seat is safe, or None if there is none."""
        return next((move for move in phase.legal if self.is_safe(after(phase, move))), None)

    def line(self, phase: PhaseTwo) -> list[Move]:
        """Return the moves until the seat has finished, if nobody gives the result away."""
        safe = self.is_safe(phase)
        line = []
        while not self._has_finished(phase):
            moves = usual_first(phase.legal, phase.trump)
            best = next(move for move in moves if self.is_safe(after(phase, move)) == safe)
            line.append(best)
            phase = after(phase, best)
        return line

    def depth(self, phase: PhaseTwo) -> int:
        """Return how often the seat could still go wrong, against the most testing replies.

        The position must be safe.
        """
        if self._has_finished(phase):
            return 0
        key = _key(phase)
        if key in self._depths:
            return self._depths[key]
        if phase.to_move == self._seat:
            safe = self.safe_moves(phase)
            depth = self.depth(after(phase, safe[0]))
            if len(safe) < len(phase.legal):
                depth += 1
        else:
            depth = max(self.depth(after(phase, move)) for move in phase.legal)
        self._depths[key] = depth
        return depth

    def _has_finished(self, phase: PhaseTwo) -> bool:
        return not phase.hands[self._seat] or not phase.legal


def _may_stall(phase: PhaseTwo) -> bool:
    """Return whether the game could still end in a stalemate."""
    return len(phase.in_play) > 2 or phase.idle_bouts + cards_left(phase) >= STALEMATE_BOUTS


def _key(phase: PhaseTwo) -> Hashable:
    """Return a key that leaves out what cannot change the result, so that more positions match."""
    table = phase.table
    idle_bouts = phase.idle_bouts if _may_stall(phase) else 0
    # Of the beaten cards only the ranks matter, unless they can be taken.
    beaten = bits_of(table) if phase.rules.take == "all" else phase.ranks
    unbeaten = table[-1] if len(table) % 2 == 1 else ""
    return *phase.hands, phase.to_move, *phase.in_play, idle_bouts, len(table), beaten, unbeaten
