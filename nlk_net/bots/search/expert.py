"""How the expert spends the compiled search."""

from collections.abc import Sequence
from itertools import islice
from random import Random

from nlk_net.bots.search import fast
from nlk_net.bots.search.gifts import guesses
from nlk_net.bots.search.solver import Solver, is_small_duel
from nlk_net.game import Move
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo

WORK = 100_000  # in bouts, for one round
_ROUNDS = 8  # at most
_SAFE = 0.004  # the search stops early if its best move loses no more often than this
_NODES = 200_000
GUESSES = 300  # at the talon, for all moves together
_WORK_PER_GUESS = 500


def best_gift(phase: PhaseOne, random: Random) -> Move:
    search, risks = fast.load().search, dict.fromkeys(phase.legal, 0.0)
    for starts in islice(guesses(phase, random), GUESSES // len(risks)):
        for move, start in starts.items():
            playouts, losses = search(start, phase.to_move, random, 0).run(_WORK_PER_GUESS)
            risks[move] += losses / playouts
    return min(risks, key=risks.__getitem__)


def best_move(phase: PhaseTwo, habits: Sequence[float], random: Random) -> Move:
    if is_small_duel(phase) and (safe := Solver(phase.to_move).first_safe_move(phase)):
        return safe
    search = fast.load().search(phase, phase.to_move, random, _NODES, habits)
    for _ in range(_ROUNDS):
        search.run(WORK)
        best = search.branches()[0]
        if best.losses <= _SAFE * best.visits:
            break
    return best.move
