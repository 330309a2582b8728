"""The review of a finished game: which of one seat's choices were mistakes.

The game is replayed, and each of the seat's choices gets a verdict from `nlk_net/bots/verdict.py`.

The review also has a curve of the chance of losing through the game. Its points are the estimates
just before and after each choice, rougher ones at some of the draws and bouts, and the result.

Each estimate is a job of its own for the `Searcher`, with a seed of its own. So the client stays
responsive and can show progress, and a review comes out the same wherever it is worked out.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from random import Random
from typing import NamedTuple, Self

from nlk_client.coach.progress import updating_progress
from nlk_client.session.searcher import OnProgress, Searcher, SearchProgress
from nlk_client.state.game import GameState
from nlk_net.bots.analysis import chance_of_losing
from nlk_net.bots.verdict import Verdict, judge
from nlk_net.game import Game, Move, Replay
from nlk_net.game.game import phase_of
from nlk_net.game.phase_two import PhaseTwo

_MAX_BOUTS_ON_CURVE = 24
_DRAWS_PER_POINT = 12


@dataclass(frozen=True)
class Judged:
    """One choice of the player's, with what the search found."""

    step: int  # This many moves came before it.
    events: int  # This many events came before it.
    verdict: Verdict


@dataclass(frozen=True)
class Review:
    replay: Replay
    seat: int
    levels: tuple[str, ...]
    decisions: list[Judged]
    curve: dict[int, float]  # Some of the steps have their chance of losing here, in order.
    phase_two: int  # Phase two began at this step.
    rough: bool = False  # A review is rough if it was made without the compiled search.

    @classmethod
    async def of(
        cls,
        game: GameState,
        searcher: Searcher,
        on_progress: OnProgress,
        *,
        seed: str = "",
    ) -> Self:
        """Review a game that is over for its seat. Raise `ValueError` if it breaks the rules."""
        assert game.seat is not None
        seat, search = game.seat, searcher.search
        replay = Replay.from_events(game.events, game.rules, Random(0))
        plan = _plan(replay, seat)
        on_progress(SearchProgress())
        await prepare_search(searcher, on_progress)

        jobs = len(plan.choices) + len(plan.curve_positions)
        decisions: list[Judged] = []
        for choice in plan.choices:
            on_progress(SearchProgress(len(decisions) / jobs))
            verdict = await searcher.run(judge, choice.game, choice.played, search, seed)
            decisions.append(Judged(choice.step, choice.events, verdict))
        curve: dict[int, float] = {}
        for step, position in plan.curve_positions.items():
            on_progress(SearchProgress((len(decisions) + len(curve)) / jobs))
            step_seed = f"{seed}:{step}"
            curve[step] = await searcher.run(chance_of_losing, position, seat, step_seed, search)

        # Where one choice follows another, the point between them shows the move that was played.
        for decision in decisions:
            curve[decision.step] = decision.verdict.moves[decision.verdict.best].lose
        for decision in decisions:
            curve[decision.step + 1] = decision.verdict.moves[decision.verdict.played].lose
        lost = game.ended is not None and game.ended.loser == seat
        curve[len(replay.moves)] = 1.0 if lost else 0.0
        return cls(
            replay=replay,
            seat=seat,
            levels=game.levels,
            decisions=decisions,
            curve=dict(sorted(curve.items())),
            phase_two=plan.phase_two,
            rough=not search.compiled,
        )

    @property
    def mistakes(self) -> list[Judged]:
        return [decision for decision in self.decisions if decision.verdict.mistake]

    @property
    def lost(self) -> bool:
        return self.curve[len(self.replay.moves)] == 1

    def remember(self, warn: Callable[[str], None]) -> None:
        """Save the number of mistakes, for the player's statistics."""
        with updating_progress(warn) as progress:
            progress.note_mistakes(self.replay.events, self.seat, len(self.mistakes))


async def prepare_search(searcher: Searcher, on_progress: OnProgress) -> None:
    """Load the search where it will run, and tell the player if it must be compiled first."""
    if not await searcher.run(searcher.search.load_if_cached):
        on_progress(SearchProgress(compiling=True))
        await searcher.run(searcher.search.load_quietly)


class _Choice(NamedTuple):
    """A position in which the player had more than one move, and the move that they made."""

    game: Game
    step: int
    events: int
    played: Move


class _Plan(NamedTuple):
    """The positions that a review will search."""

    choices: list[_Choice]
    curve_positions: dict[int, Game]  # The key is the step.
    phase_two: int


def _plan(replay: Replay, seat: int) -> _Plan:
    choices = []
    draws = []
    bout_starts = []
    for step, (game, move, events) in enumerate(replay.steps()):
        if game.to_move == seat and len(game.legal_moves) > 1:
            choices.append(_Choice(game.copy(), step, events, move))
        phase = phase_of(game)
        if isinstance(phase, PhaseTwo) and not phase.table:
            bout_starts.append((step, game.copy()))
        elif move == "draw":
            draws.append((step, game.copy()))
    if not bout_starts:
        raise ValueError("the game did not reach phase two")
    bouts_per_point = ceil(len(bout_starts) / _MAX_BOUTS_ON_CURVE)
    curve_positions = dict(draws[::_DRAWS_PER_POINT] + bout_starts[::bouts_per_point])
    first_bout_step, _ = bout_starts[0]
    return _Plan(choices, curve_positions, first_bout_step)
