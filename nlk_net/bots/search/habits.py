"""By seat, the chance that a search should give to `normal`'s move; 0 for the seat to move."""

from math import exp, log

from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Replay
from nlk_net.game.game import phase_of
from nlk_net.game.phase_two import PhaseTwo

_STRONGEST = 0.95  # below 1, as a player who has always played like `normal` may yet differ
# How often a player like `normal` makes its move, and how often one who searches does.
_IF_NORMAL, _IF_SEARCHING = 0.98, 0.6


def shares(replay: Replay) -> list[float]:
    """Of their choices in phase two. Each starts at one in two, so that a few prove little."""
    counts = _count(replay, phase_one=False)
    return _for_others(replay, [(usual + 1, usual + other + 2) for usual, other in counts])


def likelihoods(replay: Replay) -> list[float]:
    """That they play like `normal` at all, by Bayes' rule from even odds.

    A deep search exploits whatever it assumes. Given `shares`, it counts on errors that a
    searching opponent does not make, and loses more often.
    """
    evidence = [
        usual * log(_IF_NORMAL / _IF_SEARCHING)
        + other * log((1 - _IF_NORMAL) / (1 - _IF_SEARCHING))
        for usual, other in _count(replay, phase_one=True)
    ]
    return _for_others(replay, [(1, 1 + exp(min(-each, 50))) for each in evidence])


def _count(replay: Replay, *, phase_one: bool) -> list[list[int]]:
    """By seat, the choices that were `normal`'s, and the others."""
    counts = [[0, 0] for _ in range(replay.game.players)]
    for game, move, _ in replay.steps():
        phase = phase_of(game)
        trump = phase.trump if isinstance(phase, PhaseTwo) else None
        if len(phase.legal) > 1 and (trump or phase_one):
            counts[phase.to_move][move != yardstick(phase.legal, trump)] += 1
    return counts


def _for_others(replay: Replay, fractions: list[tuple[float, float]]) -> list[float]:
    habits = [_STRONGEST * part / whole for part, whole in fractions]
    habits[replay.game.to_move] = 0
    return habits
