"""How likely each move is to lose.

A chance is the mean of several independent searches, and its uncertainty comes from their spread.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from math import ceil, inf, sqrt
from random import Random
from statistics import fmean, variance
from typing import Literal, TypeAlias

from nlk_net.bots.search import fast, tree
from nlk_net.bots.search.gifts import guesses
from nlk_net.bots.search.solver import Solver, TooBig, after, is_small_duel
from nlk_net.game import Game, Move
from nlk_net.game.game import phase_of
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo

Proof: TypeAlias = Literal["safe", "lost"]

SAMPLES = 4  # for each move, at an effort of 1
WORK = 160_000 if fast.INSTALLED else 2_500  # in bouts, for one sample
_GUESSES = 10  # at the talon, for one sample in phase one
_COUNTED_SHARE = 0.2  # of a search: its end, when it has found the good moves and keeps to them
_FINAL_EXPLORATION = 0.1
_LINE_VISITS = 20 if fast.INSTALLED else 4
_POSITIONS = 300  # that a proof may take, outside a small duel


@dataclass(frozen=True)
class Analysis:
    lose: float  # the chance, if everybody plays well from there
    uncertainty: float  # the standard error of `lose`
    line: tuple[Move, ...]  # the likely moves of all seats, from this one on
    proved: Proof | None


def analyse(game: Game, *, seed: int | str = 0, effort: float = 1) -> dict[Move, Analysis]:
    """Each legal move for the seat to move, the best first. The talon's order is not used.

    Four times the `effort` takes four times as long, and halves the uncertainty.
    """
    if not 0 < effort < inf:
        raise ValueError(f"the effort must be above 0, not {effort}")
    analyser = Analyser(game, seed)
    analyser.sample(game.legal_moves, max(2, ceil(SAMPLES * effort)))
    return analyser.results()


class Analyser:
    """An analysis that can be refined where it matters."""

    def __init__(self, game: Game, seed: int | str) -> None:
        self._phase, self._seat, self._random = phase_of(game), game.to_move, Random(seed)
        self._samples: dict[Move, list[float]] = {move: [] for move in game.legal_moves}
        self._lines: dict[Move, tuple[Move, ...]] = {move: (move,) for move in game.legal_moves}
        self._proofs: dict[Move, Proof] = {}
        if isinstance(phase := self._phase, PhaseTwo):
            for move in phase.legal:
                if proof := _prove(after(phase, move), self._seat):
                    self._proofs[move], self._lines[move] = proof[0], (move, *proof[1])

    def sample(self, moves: Iterable[Move], times: int) -> None:
        phase, seat, random = self._phase, self._seat, self._random
        moves = [move for move in moves if move not in self._proofs]
        for _ in range(times):
            if isinstance(phase, PhaseOne):
                for move, chance in _guess(phase, moves, seat, random).items():
                    self._samples[move].append(chance)
                continue
            for move in moves:
                chance, line = _search(after(phase, move), seat, random, WORK)
                self._samples[move].append(chance)
                self._lines[move] = max(self._lines[move], (move, *line), key=len)

    def results(self) -> dict[Move, Analysis]:
        found = {move: self._result(move) for move in self._samples}
        ranked = sorted(found, key=lambda move: (found[move].lose, found[move].proved != "safe"))
        return {move: found[move] for move in ranked}

    def _result(self, move: Move) -> Analysis:
        samples, line = self._samples[move], self._lines[move]
        if proof := self._proofs.get(move):
            return Analysis(float(proof == "lost"), 0.0, line, proof)
        # A few samples can agree by luck, so the spread is not taken to be less than this.
        spread = variance(samples) + 0.05**2 / len(samples)
        return Analysis(fmean(samples), sqrt(spread / len(samples)), line, None)


def chance_of_losing(game: Game, seat: int, seed: int | str) -> float:
    """A rough one, for any seat at any point."""
    phase, random = phase_of(game), Random(seed)
    if isinstance(phase, PhaseOne):
        move = phase.legal[0]
        return fmean(_guess(phase, [move], seat, random)[move] for _ in range(SAMPLES))
    if proof := _prove(phase, seat):
        return float(proof[0] == "lost")
    return fmean(_search(phase, seat, random, WORK)[0] for _ in range(2))


def _prove(phase: PhaseTwo, seat: int) -> tuple[Proof, list[Move]] | None:
    solver = Solver(seat, inf if is_small_duel(phase) else _POSITIONS)
    with suppress(TooBig):
        if solver.is_safe(phase):
            return "safe", solver.line(phase)
        if len(phase.in_play) <= 2:  # more opponents would not all play against one seat
            return "lost", solver.line(phase)
    return None


def _guess(phase: PhaseOne, moves: list[Move], seat: int, random: Random) -> dict[Move, float]:
    chances, guessed = dict.fromkeys(moves, 0.0), guesses(phase, random)
    for _ in range(_GUESSES):
        starts = next(guessed)
        for move in moves:
            chances[move] += _search(starts[move], seat, random, WORK // _GUESSES)[0] / _GUESSES
    return chances


def _search(phase: PhaseTwo, seat: int, random: Random, work: int) -> tuple[float, list[Move]]:
    search = (
        fast.load().search(phase, seat, random, work // 4)
        if fast.INSTALLED
        else tree.Search(phase, seat, random)
    )
    search.run(round(work * (1 - _COUNTED_SHARE)))
    visits, losses = search.run(ceil(work * _COUNTED_SHARE), _FINAL_EXPLORATION)
    return losses / visits, search.line(_LINE_VISITS)
