"""What the other players' moves so far say about how they will play.

Many opponents play much as the `normal` bot does, and a search that expects this wins more often
against them. So we count, for each seat, how many of its choices in this game were the `normal`
bot's. From the counts comes the seat's habit: the chance that a tree search gives it the `normal`
bot's move, instead of the move that is best for it. The seat to move has a habit of 0, since it
is the one that searches.
"""

from dataclasses import dataclass
from math import exp, log

from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Replay
from nlk_net.game.game import phase_of
from nlk_net.game.phase_two import PhaseTwo

# A habit stays below 1, since a player who has always played like `normal` may yet differ.
_STRONGEST_HABIT = 0.95
# A player like `normal` makes the usual move with the first chance, and a player who searches makes
# it with the second.
_USUAL_IF_NORMAL = 0.98
_USUAL_IF_SEARCHING = 0.6
_LARGEST_EXPONENT = 50  # The limit keeps `exp` from overflowing.


@dataclass
class _Choices:
    usual: int = 0  # A choice is usual if the `normal` bot would have made it.
    other: int = 0


def by_share(replay: Replay) -> list[float]:
    """Return each seat's habit, as the share of its choices in phase two that were usual.

    Each seat starts with one usual choice in two, so that a few choices prove little.
    """
    habits = [
        _STRONGEST_HABIT * (choices.usual + 1) / (choices.usual + choices.other + 2)
        for choices in _count_choices(replay, with_phase_one=False)
    ]
    habits[replay.game.to_move] = 0
    return habits


def by_likelihood(replay: Replay) -> list[float]:
    """Return each seat's habit, as the chance that it plays like `normal` at all.

    The chance follows by Bayes' rule from even odds. A deep search needs this, because it exploits
    whatever it assumes. Given `by_share`, it counts on errors that a searching opponent does not
    make, and loses more often.
    """
    weight_of_usual = log(_USUAL_IF_NORMAL / _USUAL_IF_SEARCHING)
    weight_of_other = log((1 - _USUAL_IF_NORMAL) / (1 - _USUAL_IF_SEARCHING))
    habits = []
    for choices in _count_choices(replay, with_phase_one=True):
        log_odds = choices.usual * weight_of_usual + choices.other * weight_of_other
        habits.append(_STRONGEST_HABIT / (1 + exp(min(-log_odds, _LARGEST_EXPONENT))))
    habits[replay.game.to_move] = 0
    return habits


def _count_choices(replay: Replay, *, with_phase_one: bool) -> list[_Choices]:
    """Return the counts by seat. A forced move is no choice."""
    counts = [_Choices() for _ in range(replay.game.players)]
    for game, move, _ in replay.steps():
        phase = phase_of(game)
        trump = phase.trump if isinstance(phase, PhaseTwo) else None
        if len(phase.legal) == 1 or (trump is None and not with_phase_one):
            continue
        if move == yardstick(phase.legal, trump):
            counts[phase.to_move].usual += 1
        else:
            counts[phase.to_move].other += 1
    return counts
