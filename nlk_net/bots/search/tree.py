"""Monte Carlo tree search of phase two, in which each player avoids their own loss.

The search grows a tree of choices, one visit at a time. A visit walks down from the root. At each
node, the player who is to choose takes the move that has scored best for them so far, with a bonus
for moves that have been tried less (the rule known as UCB1). An opponent may instead follow their
habit, and make the `normal` bot's move. When the walk reaches a new node, the game is played out,
and each choice on the way is credited with the result for the player who made it. So good moves
are visited more and more, and the tree grows deepest where the game is likely to go.

`PlainTree` is that search in Python. `compiled/tree.py` has the same search for Numba.
"""

from collections.abc import Sequence
from math import log, sqrt
from random import Random
from typing import NamedTuple, Protocol

from nlk_net.bots.search.playout import play_out, score
from nlk_net.bots.yardstick import usual_first
from nlk_net.game import Move
from nlk_net.game.phase_two import PhaseTwo

EXPLORATION = 0.5  # The higher it is, the more the search favours moves that it has tried less.
_WORK_PER_VISIT = 8  # A visit takes about as long as this many bouts, besides its playout.


class Branch(NamedTuple):
    """A move at the root, with its visits and the searching seat's losses in them."""

    move: Move
    visits: int
    losses: float  # A search that estimates counts each visit with its chance of losing.


class Tree(Protocol):
    """A search from one position, which counts the losses of one seat."""

    def run(self, work: int, exploration: float = EXPLORATION) -> tuple[int, float]:
        """Search on for `work` bouts. Return the number of new visits, and the losses in them."""

    def branches(self) -> list[Branch]:
        """Return the root's moves, the best first. The root must offer a choice."""

    def line(self, least_visits: int) -> list[Move]:
        """Return the most visited moves from the root on, with the forced ones between them."""


def search_in_rounds(tree: Tree, rounds: int, work: int, safe_enough: float) -> Move:
    """Return the best move after `rounds` of `work`, or sooner if it seldom loses."""
    for _ in range(rounds):
        tree.run(work)
        best = tree.branches()[0]
        if best.losses <= safe_enough * best.visits:
            break
    return best.move


class _Node:
    """A position where somebody has a choice, or the end of the game."""

    __slots__ = ("children", "losses", "moves", "phase", "total_score", "visits", "went_out")

    def __init__(self, phase: PhaseTwo, went_out: list[int]) -> None:
        self.phase = phase
        self.went_out = went_out  # These seats have gone out since the root, in this order.
        self.moves: list[Move] = []  # The `normal` bot's move comes first.
        self.children: list[_Node] = []  # Each move that has been tried has a child.
        self.visits = 0
        self.total_score = 0.0  # The score is that of the player who chose to come here.
        self.losses = 0  # Only the root's children count the searching seat's losses.

    def select(self, exploration: float) -> "_Node":
        """Return a child for an untried move, or else the child with the best upper bound."""
        if len(self.children) < len(self.phase.legal):
            return self._try_next_move()
        bonus = exploration * sqrt(log(self.visits))
        highest = -1.0
        for child in self.children:
            bound = child.total_score / child.visits + bonus / sqrt(child.visits)
            if bound > highest:
                best = child
                highest = bound
        return best

    def _try_next_move(self) -> "_Node":
        if not self.moves:
            self.moves = usual_first(self.phase.legal, self.phase.trump)
        phase = self.phase.copy()
        phase.play(self.moves[len(self.children)])
        while len(phase.legal) == 1:
            phase.play(phase.legal[0])
        went_out = self.went_out
        if len(phase.in_play) < len(self.phase.in_play):
            went_out = went_out + [seat for seat in self.phase.in_play if seat not in phase.in_play]
        child = _Node(phase, went_out)
        self.children.append(child)
        return child


class PlainTree:
    """A `Tree` in Python. `habits` has, by seat, the chance of making the `normal` bot's move."""

    def __init__(
        self, phase: PhaseTwo, seat: int, random: Random, habits: Sequence[float] = ()
    ) -> None:
        self._root = _Node(phase, [])
        self._seat = seat
        self._random = random
        self._players = len(phase.hands)
        self._habits = habits or [0] * self._players

    def run(self, work: int, exploration: float = EXPLORATION) -> tuple[int, int]:
        visits = losses = 0
        while work > 0:
            path = self._walk_down(exploration)
            _, leaf = path[-1]
            went_out, loser, bouts = play_out(leaf.phase, self._random)
            went_out = leaf.went_out + went_out
            for chooser, node in path:
                node.visits += 1
                node.total_score += score(chooser, went_out, loser, self._players)
            visits += 1
            if loser == self._seat:
                _, first = path[0]
                first.losses += 1
                losses += 1
            work -= bouts + len(path) + _WORK_PER_VISIT
        return visits, losses

    def branches(self) -> list[Branch]:
        tried = list(zip(self._root.moves, self._root.children, strict=False))
        tried.sort(key=lambda pair: -pair[1].total_score)
        return [Branch(move, child.visits, child.losses) for move, child in tried]

    def line(self, least_visits: int) -> list[Move]:
        node = self._root
        phase = node.phase.copy()
        line = []
        while node.children and node.visits >= least_visits:
            child = max(node.children, key=lambda child: child.visits)
            line.append(node.moves[node.children.index(child)])
            phase.play(line[-1])
            while len(phase.legal) == 1:
                line.append(phase.legal[0])
                phase.play(line[-1])
            node = child
        return line

    def _walk_down(self, exploration: float) -> list[tuple[int, _Node]]:
        """Return the nodes on the way to a new node or the game's end, each with its chooser."""
        node = self._root
        node.visits += 1
        path = []
        while node.visits and node.phase.legal:
            chooser = node.phase.to_move
            if node.children and self._random.random() < self._habits[chooser]:
                node = node.children[0]
            else:
                node = node.select(exploration)
            path.append((chooser, node))
        return path
