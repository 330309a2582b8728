"""Endgames solved exactly: can the others, all together, make one seat lose?

Between two players no position can come round again: until cards are discarded, the same player
attacks with ever fewer cards. With more, the count of idle bouts ends every line.
"""

from math import inf

from nlk_net.bots.search import fast
from nlk_net.bots.yardstick import usual_first
from nlk_net.game import Move
from nlk_net.game.bits import bits_of
from nlk_net.game.phase_two import STALEMATE_BOUTS, PhaseTwo

DUEL_CARDS = 14
_POSITIONS_FOR_A_MOVE = 5_000
_LONGEST_LINE = 150  # moves, to stay within Python's stack


class TooBig(Exception):
    pass


def cards_left(phase: PhaseTwo) -> int:
    return sum(map(int.bit_count, phase.hands)) + len(phase.table)


def is_small_duel(phase: PhaseTwo) -> bool:
    return len(phase.in_play) == 2 and cards_left(phase) <= DUEL_CARDS


def after(phase: PhaseTwo, move: Move) -> PhaseTwo:
    phase = phase.copy()
    phase.play(move)
    return phase


class Solver:
    """For the positions of one game. Its methods raise `TooBig` past so many `positions`.

    With no such limit it is for small duels, and uses the compiled search if there is one.
    """

    def __init__(self, seat: int, positions: float = inf) -> None:
        self._seat, self._positions = seat, positions
        self._safe: dict[object, bool] = {}
        self._depths: dict[object, int] = {}
        self._duel = fast.load().duel(seat) if fast.INSTALLED and positions == inf else None

    def is_safe(self, phase: PhaseTwo, moves_made: int = 0) -> bool:
        if not (phase.hands[self._seat] and phase.legal):
            return not phase.outcome or phase.outcome.loser != self._seat
        if self._duel and not (phase.table or _may_stall(phase)):
            return self._duel.is_safe(phase)
        if (safe := self._safe.get(key := _key(phase))) is None:
            if len(self._safe) >= self._positions or moves_made > _LONGEST_LINE:
                raise TooBig
            own = phase.to_move == self._seat
            safe = not own
            for move in usual_first(phase.legal, phase.trump):
                if self.is_safe(after(phase, move), moves_made + 1) == own:
                    safe = own
                    break
            self._safe[key] = safe
        return safe

    def safe_moves(self, phase: PhaseTwo) -> list[Move]:
        return [move for move in phase.legal if self.is_safe(after(phase, move))]

    def first_safe_move(self, phase: PhaseTwo) -> Move | None:
        return next((move for move in phase.legal if self.is_safe(after(phase, move))), None)

    def line(self, phase: PhaseTwo) -> list[Move]:
        """To the seat's end, with each side keeping the result that it can force."""
        line, safe = [], self.is_safe(phase)
        while phase.hands[self._seat] and phase.legal:
            moves = usual_first(phase.legal, phase.trump)
            line.append(next(m for m in moves if self.is_safe(after(phase, m)) == safe))
            phase = after(phase, line[-1])
        return line

    def depth(self, phase: PhaseTwo) -> int:
        """Of a safe position: how often the seat could still go wrong, against the best defence."""
        if not (phase.hands[self._seat] and phase.legal):
            return 0
        if (key := _key(phase)) not in self._depths:
            moves, could_err = list(phase.legal), False
            if phase.to_move == self._seat:
                safe = self.safe_moves(phase)
                moves, could_err = safe[:1], len(safe) < len(moves)
            self._depths[key] = could_err + max(self.depth(after(phase, move)) for move in moves)
        return self._depths[key]


def _may_stall(phase: PhaseTwo) -> bool:
    return len(phase.in_play) > 2 or phase.idle_bouts + cards_left(phase) >= STALEMATE_BOUTS


def _key(phase: PhaseTwo) -> object:
    table, idle = phase.table, phase.idle_bouts * _may_stall(phase)
    # Of the beaten cards only the ranks matter, unless they can be taken.
    beaten = bits_of(table) if phase.rules.take == "all" else phase.ranks
    unbeaten = table[-1] if len(table) % 2 else ""
    return *phase.hands, phase.to_move, *phase.in_play, idle, len(table), beaten, unbeaten


def safe_move(phase: PhaseTwo) -> Move | None:
    """In a small duel, a move after which the mover cannot be made to lose, if one is found."""
    if not is_small_duel(phase):
        return None
    try:
        return Solver(phase.to_move, _POSITIONS_FOR_A_MOVE).first_safe_move(phase)
    except TooBig:
        return None
