"""One seat's choices in a finished game, judged."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import hypot
from random import Random
from typing import Any, Self

from nlk_client.coach.progress import updating_progress
from nlk_client.saved_games import fingerprint
from nlk_client.session.searcher import OnProgress, Searcher, SearchProgress
from nlk_client.state.game import GameState
from nlk_net.bots.analysis import Analyser, Analysis, chance_of_losing
from nlk_net.bots.search import Search
from nlk_net.game import Game, Move, Replay
from nlk_net.game.game import phase_of
from nlk_net.game.phase_two import PhaseTwo

MISTAKE = 0.2  # a move is one if it adds this much to the chance of losing
_FIRST_SAMPLES = 3
_MORE_SAMPLES = 4
_SURE = 2.5  # standard errors
_CONTENDERS = 2  # for the best move, that are sampled again
_MOST_BOUTS = 24  # on the curve
_DRAWS_A_POINT = 12


@dataclass(frozen=True)
class Judged:
    step: int  # the number of moves before it
    events: int
    played: Move
    moves: dict[Move, Analysis]  # the best first
    mistake: bool

    @property
    def best(self) -> Move:
        return next(iter(self.moves))


@dataclass(frozen=True)
class Review:
    replay: Replay
    seat: int
    levels: tuple[str, ...]
    decisions: list[Judged]
    curve: dict[int, float]  # the chance of losing by step, in order
    phase_two: int  # the step at which it began
    rough: bool = False  # whether it was made without the compiled search

    @classmethod
    async def of(
        cls,
        game: GameState,
        searcher: Searcher,
        on_progress: OnProgress,
        *,
        seed: str = "",
    ) -> Self:
        """Of a game that has ended. Raises `ValueError` if it does not follow the rules."""
        assert game.seat is not None
        replay = Replay.from_events(game.events, game.rules, Random(0))
        choices, points, phase_two = _jobs(replay, game.seat, seed, searcher.search)
        on_progress(SearchProgress())
        await prepare_search(searcher, on_progress)
        results: list[Any] = []
        for job in (jobs := [*choices, *points.values()]):
            on_progress(SearchProgress(len(results) / len(jobs)))
            results.append(await searcher.run(job))
        decisions, curve = (
            results[: len(choices)],
            dict(zip(points, results[len(choices) :], strict=True)),
        )
        curve |= {d.step: d.moves[d.best].lose for d in decisions}
        curve |= {d.step + 1: d.moves[d.played].lose for d in decisions}
        curve[len(replay.moves)] = float(game.ended is not None and game.ended.loser == game.seat)
        curve = dict(sorted(curve.items()))
        rough = not searcher.search.compiled
        return cls(replay, game.seat, game.levels, decisions, curve, phase_two, rough)

    @property
    def mistakes(self) -> list[Judged]:
        return [decision for decision in self.decisions if decision.mistake]

    @property
    def lost(self) -> bool:
        return self.curve[len(self.replay.moves)] == 1

    def remember(self, warn: Callable[[str], None]) -> None:
        """For the player's statistics."""
        with updating_progress(warn) as progress:
            progress.mistakes[fingerprint(self.replay.events)] = len(self.mistakes)

    def as_json(self) -> dict[str, Any]:
        return {"seat": self.seat, "decisions": list(map(_as_json, self.decisions))}


async def prepare_search(searcher: Searcher, on_progress: OnProgress) -> None:
    if not await searcher.run(searcher.search.load_if_cached):
        on_progress(SearchProgress(compiling=True))
        await searcher.run(searcher.search.load_quietly)


def judge(game: Game, played: Move, seed: str, search: Search) -> tuple[dict[Move, Analysis], bool]:
    """It searches on for as long as noise could decide whether that was a mistake."""
    analyser = Analyser(game, seed, search)
    analyser.sample(game.legal_moves, _FIRST_SAMPLES)
    for rounds in range(search.review_rounds + 1):
        moves = analyser.results()
        others = [move for move in moves if move != played]
        gaps = {move: moves[played].lose - moves[move].lose for move in others}
        margins = {
            m: _SURE * hypot(moves[played].uncertainty, moves[m].uncertainty) for m in others
        }
        in_doubt = [move for move in others if gaps[move] + margins[move] > MISTAKE]
        if (
            not in_doubt
            or gaps[others[0]] - margins[others[0]] >= MISTAKE
            or rounds == search.review_rounds
        ):
            break
        analyser.sample([played, *in_doubt[:_CONTENDERS]], _MORE_SAMPLES)
    return moves, gaps[others[0]] >= max(MISTAKE, margins[others[0]])


def _judged(game: Game, step: int, events: int, played: Move, seed: str, search: Search) -> Judged:
    return Judged(step, events, played, *judge(game, played, f"{seed}:{step}", search))


def _jobs(
    replay: Replay, seat: int, seed: str, search: Search
) -> tuple[list[Callable[[], Any]], dict[int, Callable[[], Any]], int]:
    """For the choices, and for the curve by step. They can be sent to another process."""
    choices: list[Callable[[], Any]] = []
    draws, bouts = {}, {}
    for step, (game, move, events) in enumerate(replay.steps()):
        phase = phase_of(game)
        if game.to_move == seat and len(game.legal_moves) > 1:
            choices.append(partial(_judged, game.copy(), step, events, move, seed, search))
        if isinstance(phase, PhaseTwo) and not phase.table:
            bouts[step] = game.copy()
        elif move == "draw":
            draws[step] = game.copy()
    steps = [*list(draws)[::_DRAWS_A_POINT], *list(bouts)[:: -(-len(bouts) // _MOST_BOUTS)]]
    games = draws | bouts
    points: dict[int, Callable[[], Any]] = {
        step: partial(chance_of_losing, games[step], seat, f"{seed}:{step}", search)
        for step in steps
    }
    return choices, points, min(bouts)


def _as_json(decision: Judged) -> dict[str, Any]:
    moves = {
        move: {
            "lose": round(found.lose, 4),
            "proved": found.proved,
            "uncertainty": round(found.uncertainty, 4),
            "line": found.line,
        }
        for move, found in decision.moves.items()
    }
    played, mistake = decision.played, decision.mistake
    return {"events": decision.events, "played": played, "mistake": mistake, "moves": moves}
