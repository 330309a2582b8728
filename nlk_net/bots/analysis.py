"""How likely each move is to lose.

A move is first given to the solver, which may prove it safe or lost. Otherwise its chance is the
mean of several independent searches, called samples, and its uncertainty comes from their spread.
In phase one, a sample tries every move against the same guesses at the talon's order.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil, inf, sqrt
from random import Random
from statistics import fmean, variance
from typing import Literal, NamedTuple, TypeAlias

from nlk_net.bots.search import Search, installed_search
from nlk_net.bots.search.guesses import guesses
from nlk_net.bots.search.solver import Solver, TooBig, after, is_small_duel
from nlk_net.bots.search.tree import EXPLORATION
from nlk_net.game import Game, Move
from nlk_net.game.game import phase_of
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo

Proof: TypeAlias = Literal["safe", "lost"]

_CHANCE_IF_PROVED: dict[Proof, float] = {"safe": 0.0, "lost": 1.0}
# Losses count only at the end of a search, when it has found the good moves and keeps to them.
_COUNTED_SHARE = 0.2
_FINAL_EXPLORATION = 0.1
_EXPLORATION_FACTORS = (0.6, 1.4)
_LEAST_WORK_PER_NODE = 4
_LEAST_SAMPLES = 2  # Fewer have no spread.
# A few samples can agree by luck, so their spread is never taken to be zero.
_LEAST_SPREAD = 0.05
_DUEL_PATIENCE = 8  # A quick try at a small duel gets this many times the usual positions.
_LINES_TRIED = 5
_LONGEST_LINE = 120
_LINE_SHARE = 0.05  # Each further move of a line gets this share of a sample's work.


@dataclass(frozen=True)
class Analysis:
    """What `analyse` has found out about one move.

    `lose` is the chance of losing if everybody plays well from there, and `uncertainty` is its
    standard error. `line` has the likely moves of all seats, from this one on.
    """

    lose: float
    uncertainty: float
    line: tuple[Move, ...]
    proved: Proof | None


class _Solution(NamedTuple):
    proof: Proof
    line: list[Move]


def analyse(game: Game, *, seed: int | str = 0, effort: float = 1) -> dict[Move, Analysis]:
    """Return an `Analysis` of each legal move for the seat to move, the best move first.

    The talon's order is not used. Four times the `effort` takes four times as long, and halves
    the uncertainty.

    >>> found = analyse(Game.from_text("2 7C,AS/8C/out/out - S 0 0 1 0 0 -"))
    >>> [(move, analysis.proved) for move, analysis in found.items()]
    [('lead AS', 'safe'), ('lead 7C', 'lost')]
    """
    return analyse_with(installed_search(), game, seed=seed, effort=effort)


def analyse_with(
    search: Search, game: Game, *, seed: int | str = 0, effort: float = 1
) -> dict[Move, Analysis]:
    """Return what `analyse` does, using this search."""
    if not 0 < effort < inf:
        raise ValueError(f"the effort must be above 0, not {effort}")
    analyser = Analyser(game, seed, search)
    analyser.sample(game.legal_moves, max(_LEAST_SAMPLES, ceil(search.analysis_samples * effort)))
    return analyser.results()


class Analyser:
    """An analysis of one position, which can be refined for the moves where that matters."""

    def __init__(self, game: Game, seed: int | str, search: Search, *, quick: bool = False) -> None:
        self._phase = phase_of(game)
        self._estimator = _Estimator(game.to_move, Random(seed), search)
        self._samples: dict[Move, list[float]] = {move: [] for move in game.legal_moves}
        self._lines: dict[Move, tuple[Move, ...]] = {move: (move,) for move in game.legal_moves}
        self._proofs: dict[Move, Proof] = {}
        self.prove(quick=quick)

    def prove(self, *, quick: bool = False) -> None:
        """Try the solver on each move that has no proof. A `quick` try may give up on a duel."""
        if isinstance(self._phase, PhaseTwo):
            for move in [move for move in self._samples if move not in self._proofs]:
                if solution := self._estimator.solve(after(self._phase, move), quick=quick):
                    self._proofs[move] = solution.proof
                    self._lines[move] = (move, *solution.line)

    def reseed(self, seed: str) -> None:
        """Vary the samples that are still to come."""
        self._estimator.random.seed(f"{self._estimator.random.random()}:{seed}")

    def is_refined(self, moves: Iterable[Move]) -> bool:
        """Return whether each of these moves has a proof, or the usual number of samples."""
        enough = self._estimator.search.analysis_samples
        return all(move in self._proofs or len(self._samples[move]) >= enough for move in moves)

    def sample(self, moves: Iterable[Move], times: int, share: float = 1) -> None:
        """Add `times` samples for each of these moves that has no proof.

        Each sample gets this `share` of the usual work.
        """
        unproved = [move for move in moves if move not in self._proofs]
        search = self._estimator.search
        search = replace(search, analysis_work=ceil(search.analysis_work * share))
        estimator = replace(self._estimator, search=search)
        for _ in range(times):
            if isinstance(self._phase, PhaseOne):
                for move, chance in estimator.sample_gifts(self._phase, unproved).items():
                    self._samples[move].append(chance)
            else:
                for move in unproved:
                    chance, line = estimator.sample(after(self._phase, move))
                    self._samples[move].append(chance)
                    self._lines[move] = max(self._lines[move], (move, *line), key=len)

    def complete_line(self, move: Move, *, lost: bool) -> bool:
        """Lengthen a move's line until the game is over for the player.

        It is to show the verdict, so a few are tried for one that is `lost` or is not. Returns
        False if there is no such line. In phase one no line can be known.
        """
        if not isinstance(self._phase, PhaseTwo):
            return True
        if move in self._proofs:
            return (self._proofs[move] == "lost") == lost
        seat, start = self._phase.to_move, self._lines[move]
        for _ in range(_LINES_TRIED):
            line, end = self._estimator.play_on(self._phase, start)
            if (end.outcome is not None and end.outcome.loser == seat) == lost:
                self._lines[move] = line
                return True
            start = (move,)
        return False

    def results(self) -> dict[Move, Analysis]:
        """Return each move's analysis, the best first. An unproved move needs two samples."""
        found = {move: self.result(move) for move in self._samples}
        ranked = sorted(found, key=lambda move: (found[move].lose, found[move].proved != "safe"))
        return {move: found[move] for move in ranked}

    def result(self, move: Move) -> Analysis:
        line = self._lines[move]
        if proof := self._proofs.get(move):
            return Analysis(_CHANCE_IF_PROVED[proof], 0.0, line, proof)
        samples = self._samples[move]
        sample_variance = variance(samples) + _LEAST_SPREAD**2 / len(samples)
        return Analysis(fmean(samples), sqrt(sample_variance / len(samples)), line, None)


def chance_of_losing(game: Game, seat: int, seed: int | str, search: Search) -> float:
    """Return a rough chance that `seat` loses from here, whoever is to move."""
    phase = phase_of(game)
    estimator = _Estimator(seat, Random(seed), search)
    if isinstance(phase, PhaseOne):
        move = phase.legal[0]
        samples = [estimator.sample_gifts(phase, [move]) for _ in range(search.analysis_samples)]
        return fmean(sample[move] for sample in samples)
    if solution := estimator.solve(phase):
        return _CHANCE_IF_PROVED[solution.proof]
    return fmean(estimator.sample(phase)[0] for _ in range(_LEAST_SAMPLES))


@dataclass(frozen=True)
class _Estimator:
    """It finds one seat's chance of losing from a position."""

    seat: int
    random: Random
    search: Search

    def solve(self, phase: PhaseTwo, *, quick: bool = False) -> _Solution | None:
        """Return a proof and its line, or None if the solver finds none."""
        # Plain Python can take a minute over the largest of the small duels.
        if is_small_duel(phase) and (self.search.compiled or not quick):
            solver = self.search.solver(self.seat)
        elif is_small_duel(phase):
            solver = Solver(self.seat, self.search.analysis_solver_positions * _DUEL_PATIENCE)
        else:
            solver = Solver(self.seat, self.search.analysis_solver_positions)
        with suppress(TooBig):
            if solver.is_safe(phase):
                return _Solution("safe", solver.line(phase))
            # More opponents than one would not all play against this seat.
            if len(phase.in_play) <= 2:
                return _Solution("lost", solver.line(phase))
        return None

    def sample(self, phase: PhaseTwo) -> tuple[float, list[Move]]:
        """Return the chance of losing that one search finds, and its likely line."""
        return self._search_tree(phase, self.search.analysis_work)

    def play_on(self, phase: PhaseTwo, start: Sequence[Move]) -> tuple[tuple[Move, ...], PhaseTwo]:
        """Return a line that begins so and goes on until the seat has finished, and its end."""
        line: list[Move] = []
        moves = start
        while True:
            for move in moves:
                if phase.hands[self.seat]:
                    line.append(move)
                    phase = after(phase, move)
            if not phase.legal or not phase.hands[self.seat] or len(line) >= _LONGEST_LINE:
                return tuple(line), phase
            moves = self._next_moves(phase)

    def _next_moves(self, phase: PhaseTwo) -> Sequence[Move]:
        if len(phase.legal) == 1:
            return phase.legal
        if is_small_duel(phase) and (solution := self.solve(phase, quick=True)):
            return solution.line
        work = ceil(self.search.analysis_work * _LINE_SHARE)
        tree = self.search.tree(phase, phase.to_move, self.random, work // _LEAST_WORK_PER_NODE)
        tree.run(work, self._exploration())
        # A very small search may have had no room for the moves.
        return [branch.move for branch in tree.branches()[:1]] or phase.legal[:1]

    def sample_gifts(self, phase: PhaseOne, moves: list[Move]) -> dict[Move, float]:
        """Return the chance of losing after each of `moves`, as the mean over a few guesses."""
        guess_count = self.search.analysis_guesses
        guessed = guesses(phase, self.random)
        chances = dict.fromkeys(moves, 0.0)
        for _ in range(guess_count):
            starts = next(guessed)
            for move in moves:
                chance, _ = self._search_tree(
                    starts[move], self.search.analysis_work // guess_count
                )
                chances[move] += chance / guess_count
        return chances

    def _search_tree(self, phase: PhaseTwo, work: int) -> tuple[float, list[Move]]:
        tree = self.search.tree(phase, self.seat, self.random, work // _LEAST_WORK_PER_NODE)
        tree.run(round(work * (1 - _COUNTED_SHARE)), self._exploration())
        visits, losses = tree.run(ceil(work * _COUNTED_SHARE), _FINAL_EXPLORATION)
        return losses / visits, tree.line(self.search.line_visits)

    def _exploration(self) -> float:
        """Vary the search. One that the network guides would otherwise always go the same way."""
        return EXPLORATION * self.random.uniform(*_EXPLORATION_FACTORS)
