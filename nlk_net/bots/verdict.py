"""The one analysis behind a hint and behind the verdict on a move.

Both begin with the same first look, which is quick, and is seeded by the position alone. A hint is
that look's best move. A verdict then takes more samples, but only while noise could decide it,
since a player should not be blamed for noise. If the budget runs out while the gap is still within
the noise, the move is no mistake. Nor is the move that a hint would have given. Nor is a move whose
gap does not show when both moves are played out, since the estimate is then not to be trusted.
"""

from collections.abc import Collection
from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

from nlk_net.bots.analysis import Analyser, Analysis
from nlk_net.bots.reasons.contrast import advantage, contrast
from nlk_net.bots.reasons.facts import Reason, Reasons
from nlk_net.bots.search import Search
from nlk_net.bots.yardstick import usual_first
from nlk_net.game import Card, Game, Move
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.game.rules import STANDARD

MISTAKE = 0.2  # A move is a mistake if another would make the chance of losing smaller by so much.
_FIRST_SAMPLES = 2
_MOVES_AT_FULL_WORK = 6  # More moves than these share their work, so that a hint stays quick.
_FINALISTS = 3
_FINAL_SAMPLES = 2
_MORE_SAMPLES = 4
_NOISE_IN_STANDARD_ERRORS = 2.5
_RIVALS_SAMPLED_AGAIN = 2
_AS_GOOD = 0.005  # Among moves that differ by less, a hint gives the most natural one.


class Advice(NamedTuple):
    move: Move
    reason: Reason


@dataclass(frozen=True)
class Verdict:
    played: Move
    moves: dict[Move, Analysis]  # The best move comes first.
    reasons: Reasons | None  # Only a mistake has them.
    is_calibrated: bool  # Its chances are known to be right for such a game. See docs/coach.md.

    @property
    def best(self) -> Move:
        return next(iter(self.moves))

    @property
    def mistake(self) -> bool:
        return self.reasons is not None


def advise(game: Game, search: Search, visible: Collection[Card] | None = None) -> Advice:
    """Return the move to hint at. With `visible`, its reason names no other cards than those."""
    analyser, move = _first_look(game, search)
    moves = analyser.results()
    # The reason sets it against the move that a player would most likely make in its place.
    rivals = [each for each in _natural_first(game) if each != move]
    if not rivals:
        return Advice(move, ())
    rival = next((each for each in rivals if moves[each].lose > moves[move].lose), rivals[0])
    return Advice(move, advantage(game, moves[move].line, moves[rival].line, visible))


def judge(game: Game, played: Move, search: Search, seed: str = "") -> Verdict:
    """Return the verdict on a move. `seed` varies the samples that follow the first look."""
    is_calibrated = search.compiled and game.players == MIN_PLAYERS and game.rules == STANDARD
    analyser, hinted = _first_look(game, search)
    if played == hinted:
        return Verdict(played, analyser.results(), None, is_calibrated)
    analyser.reseed(seed)
    if not search.compiled:
        analyser.prove()
    for _ in range(search.review_rounds):
        rivals = _rivals(analyser.results(), played)
        in_doubt = [rival.move for rival in rivals if rival.gain + rival.noise > MISTAKE]
        is_sure = rivals[0].gain - rivals[0].noise >= MISTAKE
        if not in_doubt or (is_sure and analyser.is_refined([played, rivals[0].move])):
            break
        analyser.sample([played, *in_doubt[:_RIVALS_SAMPLED_AGAIN]], _MORE_SAMPLES)
    moves = analyser.results()
    best = _rivals(moves, played)[0]
    if best.gain < max(MISTAKE, best.noise):
        return Verdict(played, moves, None, is_calibrated)
    is_shown = analyser.complete_line(played, lost=True)
    if not (is_shown and analyser.complete_line(best.move, lost=False)):
        return Verdict(played, moves, None, is_calibrated)
    moves = analyser.results()
    reasons = contrast(game, moves[played].line, moves[best.move].line)
    return Verdict(played, moves, reasons, is_calibrated)


def _first_look(game: Game, search: Search) -> tuple[Analyser, Move]:
    """Return the analysis that a hint rests on, and the move that it gives."""
    views = [game.view(seat) for seat in range(game.players)]  # They do not show the talon's order.
    analyser = Analyser(game, repr((game.to_move, views)), search, quick=True)
    share = min(1, _MOVES_AT_FULL_WORK / len(game.legal_moves))
    analyser.sample(game.legal_moves, _FIRST_SAMPLES, share)
    finalists = list(analyser.results())[:_FINALISTS]
    analyser.sample(finalists, _FINAL_SAMPLES)
    moves = analyser.results()
    best = next(iter(moves.values()))
    for move in _natural_first(game):
        found = moves[move]
        is_as_sure = found.proved == "safe" or best.proved != "safe"
        if is_as_sure and found.lose <= best.lose + _AS_GOOD:
            return analyser, move
    raise AssertionError("The best move is as good as itself.")


def _natural_first(game: Game) -> list[Move]:
    return usual_first(game.legal_moves, game.view(game.to_move).trump)


class _Rival(NamedTuple):
    """A move that the player could have made instead."""

    move: Move
    gain: float  # It would have made the chance of losing smaller by this much.
    noise: float  # The true gain may differ by this much.


def _rivals(moves: dict[Move, Analysis], played: Move) -> list[_Rival]:
    """Compare each other move with the one that was played. The best stays first."""
    own = moves[played]
    rivals = []
    for move, found in moves.items():
        if move != played:
            noise = _NOISE_IN_STANDARD_ERRORS * hypot(own.uncertainty, found.uncertainty)
            rivals.append(_Rival(move, own.lose - found.lose, noise))
    return rivals
