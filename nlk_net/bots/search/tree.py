"""Monte Carlo tree search of phase two, in which each player avoids their own loss."""

from collections.abc import Sequence
from math import log, sqrt
from random import Random

from nlk_net.bots.search.playout import EXPLORATION, play_out, score
from nlk_net.bots.search.solver import safe_move
from nlk_net.bots.yardstick import usual_first
from nlk_net.game import Move
from nlk_net.game.phase_two import PhaseTwo

# Work is counted and not timed, so that a seed gives the same move on any machine.
WORK = 5_000  # in bouts, for one round
_ROUNDS = 7  # at most
_SAFE = 0.025  # the search stops early if its best move loses no more often than this
_WORK_PER_VISIT = 8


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
        self.moves = self.moves or usual_first(self.phase.legal, self.phase.trump)
        phase = self.phase.copy()
        phase.play(self.moves[len(self.children)])
        while len(phase.legal) == 1:
            phase.play(phase.legal[0])
        went_out = self.went_out
        if len(phase.in_play) < len(self.phase.in_play):
            went_out = went_out + [seat for seat in self.phase.in_play if seat not in phase.in_play]
        self.children.append(_Node(phase, went_out))
        return self.children[-1]

    def select(self, exploration: float) -> "_Node":
        if len(self.children) < len(self.phase.legal):
            return self.expand()
        bonus, highest = exploration * sqrt(log(self.visits)), -1.0
        for child in self.children:
            bound = child.total / child.visits + bonus / sqrt(child.visits)
            if bound > highest:
                best, highest = child, bound
        return best


class Search:
    """From one position. Losses are those of `seat`.

    `habits` is, by seat, the chance that they play `normal`'s move instead of their best.
    """

    def __init__(
        self, phase: PhaseTwo, seat: int, random: Random, habits: Sequence[float] = ()
    ) -> None:
        self.root = _Node(phase, [])
        self._seat, self._random = seat, random
        self._habits = habits or [0] * len(phase.hands)

    def run(self, work: int, exploration: float = EXPLORATION) -> tuple[int, int]:
        """Returns the number of visits, and the losses in them. Work is counted in bouts."""
        habits, random = self._habits, self._random
        visits = losses = 0
        while work > 0:
            node, path = self.root, []
            node.visits += 1
            while node.visits and node.phase.legal:
                seat = node.phase.to_move
                by_habit = node.children and random.random() < habits[seat]
                node = node.children[0] if by_habit else node.select(exploration)
                path.append((seat, node))
            went_out, loser, bouts = play_out(node.phase, random)
            went_out = node.went_out + went_out
            for seat, node in path:
                node.visits += 1
                node.total += score(seat, went_out, loser, len(habits))
            path[0][1].losses += loser == self._seat
            visits, losses = visits + 1, losses + (loser == self._seat)
            work -= bouts + len(path) + _WORK_PER_VISIT
        return visits, losses

    def line(self, least_visits: int) -> list[Move]:
        """The most visited moves, and the forced ones between them."""
        node, phase, line = self.root, self.root.phase.copy(), []
        while node.children and node.visits >= least_visits:
            child = max(node.children, key=lambda child: child.visits)
            line.append(node.moves[node.children.index(child)])
            phase.play(line[-1])
            while len(phase.legal) == 1:
                line.append(phase.legal[0])
                phase.play(line[-1])
            node = child
        return line


def best_move(phase: PhaseTwo, habits: Sequence[float], random: Random) -> Move:
    if safe := safe_move(phase):
        return safe
    search = Search(phase, phase.to_move, random, habits)
    for _ in range(_ROUNDS):
        search.run(WORK)
        best = max(search.root.children, key=lambda child: child.total)
        if best.losses <= _SAFE * best.visits:
            break
    return search.root.moves[search.root.children.index(best)]
