"""Monte Carlo tree search of phase two, in which each player avoids their own loss."""

from collections.abc import Sequence
from math import log, sqrt
from random import Random

from nlk_net.bots.search.playout import play_out, score
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Move
from nlk_net.game.phase_two import PhaseTwo

# Work is counted and not timed, so that a seed gives the same move on any machine.
WORK = 5_000  # in bouts, for one round
_ROUNDS = 7  # at most
_SAFE = 0.025  # the search stops early if its best move loses no more often than this
_WORK_PER_VISIT = 8
_EXPLORATION = 0.5


class _Node:
    """A position where somebody has a choice, or the end."""

    __slots__ = ("children", "losses", "moves", "phase", "total", "visits", "went_out")

    def __init__(self, phase: PhaseTwo, went_out: list[int]) -> None:
        self.phase = phase
        self.went_out = went_out  # who went out since the root, in order
        self.moves: list[Move] = []  # the yardstick's first
        self.children: list[_Node] = []  # one for each move that has been tried
        self.visits = 0
        self.total = 0.0  # of the scores of whoever chose to come here
        self.losses = 0  # the searcher's; counted only for its first move

    def expand(self) -> "_Node":
        if not self.moves:
            usual = yardstick(self.phase.legal, self.phase.trump)
            self.moves = [usual, *(move for move in self.phase.legal if move != usual)]
        phase = self.phase.copy()
        phase.play(self.moves[len(self.children)])
        while len(phase.legal) == 1:
            phase.play(phase.legal[0])
        went_out = self.went_out
        if len(phase.in_play) < len(self.phase.in_play):
            went_out = went_out + [seat for seat in self.phase.in_play if seat not in phase.in_play]
        self.children.append(_Node(phase, went_out))
        return self.children[-1]

    def select(self) -> "_Node":
        if len(self.children) < len(self.phase.legal):
            return self.expand()
        bonus, highest = _EXPLORATION * sqrt(log(self.visits)), -1.0
        for child in self.children:
            bound = child.total / child.visits + bonus / sqrt(child.visits)
            if bound > highest:
                best, highest = child, bound
        return best


def best_move(phase: PhaseTwo, habits: Sequence[float], random: Random) -> Move:
    """`habits` is, by seat, the chance that they play `normal`'s move instead of their best."""
    root = _Node(phase, [])
    for _ in range(_ROUNDS):
        _search(root, habits, random)
        best = max(root.children, key=lambda child: child.total)
        if best.losses <= _SAFE * best.visits:
            break
    return root.moves[root.children.index(best)]


def _search(root: _Node, habits: Sequence[float], random: Random) -> None:
    work, players = 0, len(habits)
    while work < WORK:
        node, path = root, []
        root.visits += 1
        while node.visits and node.phase.legal:
            seat = node.phase.to_move
            by_habit = node.children and random.random() < habits[seat]
            node = node.children[0] if by_habit else node.select()
            path.append((seat, node))
        went_out, loser, bouts = play_out(node.phase, random)
        went_out = node.went_out + went_out
        for seat, node in path:
            node.visits += 1
            node.total += score(seat, went_out, loser, players)
        searcher, first = path[0]
        first.losses += loser == searcher
        work += bouts + len(path) + _WORK_PER_VISIT
