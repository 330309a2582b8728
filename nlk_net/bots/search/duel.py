"""Endgames of two players, solved exactly.

No position can come round again: until cards are discarded, the same player attacks with ever
fewer cards. So there is no stalemate, and every line ends.
"""

from nlk_net.game import Move
from nlk_net.game.phase_two import PhaseTwo

MAX_CARDS = 14
_MAX_POSITIONS = 5_000


class _TooBig(Exception):
    pass


def safe_move(phase: PhaseTwo) -> Move | None:
    """A move after which the mover cannot be made to lose; None if none is found."""
    cards = sum(map(int.bit_count, phase.hands)) + len(phase.table)
    if len(phase.in_play) != 2 or cards > MAX_CARDS:
        return None
    seat = phase.to_move
    known: dict[object, bool] = {}

    def is_safe(before: PhaseTwo, move: Move) -> bool:
        after = before.copy()
        after.play(move)
        if after.outcome:
            return after.outcome.loser != seat
        key = (*after.hands, after.attacker, after.table)
        if key not in known:
            if len(known) >= _MAX_POSITIONS:
                raise _TooBig
            one_or_all = any if after.to_move == seat else all
            known[key] = one_or_all(is_safe(after, reply) for reply in after.legal)
        return known[key]

    try:
        return next((move for move in phase.legal if is_safe(phase, move)), None)
    except _TooBig:
        return None
