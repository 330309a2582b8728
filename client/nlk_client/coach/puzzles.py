"""Puzzles: duels in which exactly one move keeps the player from losing.

With two players left and few cards, the solver can prove which moves are safe. A position is a
puzzle if just one is. Its depth is the number of turns on the way out at which the player could go
wrong, if the opponent always replies so as to make that number greatest. The opponent does reply
so, and the first move that is not safe fails the puzzle.

A puzzle from the player's own games teaches most, so those come first: the latest lost game in
which they had one way out and missed it. When none is left, careless bots play random games until
such a position arises in which the obvious move is wrong. A depth cannot be made to order, so we
take the nearest of some candidates. The depth that we look for grows with the player's streak.
"""

from collections.abc import AsyncGenerator, Callable, Container, Mapping, Sequence
from contextlib import aclosing, suppress
from enum import Enum
from functools import partial
from itertools import count
from random import Random
from typing import NamedTuple, TypeAlias

from nlk_client.coach.board import Board, Practice, Stop, choose
from nlk_client.coach.lines import step_through_line
from nlk_client.coach.progress import Progress, Scores
from nlk_client.coach.review import prepare_search
from nlk_client.i18n import Phrase, tr
from nlk_client.saved_games import SavedGame, fingerprint
from nlk_client.session.searcher import Searcher
from nlk_client.state.game import GameState
from nlk_client.text.decisions import in_full
from nlk_client.text.names import player_names
from nlk_client.text.reasons import reason_text
from nlk_client.text.style import Style
from nlk_net.bots.reasons.contrast import contrast
from nlk_net.bots.reasons.facts import Reasons
from nlk_net.bots.search import Search
from nlk_net.bots.search.solver import Solver, after, cards_left
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Game, Move, Replay, Setup
from nlk_net.game.events import Event
from nlk_net.game.game import phase_of
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.rules import STANDARD
from nlk_net.text import mark

_MAX_CANDIDATES = 25
_MAX_SAVED_GAMES = 200  # Only this many of the latest games are searched for a puzzle.
_RANDOM_MOVE_CHANCE = 0.2  # The bots whose games give puzzles move at random this often.
_MAX_DEPTH = 6
_NAMES = (mark("North"), mark("East"), mark("South"), mark("West"))


class Puzzle(NamedTuple):
    replay: Replay  # It holds the moves up to the puzzle's position.
    depth: int
    game: str = ""  # A puzzle from the player's own game has the key of that game.


class LostGame(NamedTuple):
    key: str  # The scores know the game by it.
    events: Sequence[Event]
    rules: Mapping[str, object]
    seat: int


# It yields the player's lost games, the latest first, but for those whose keys it is given.
LostGames: TypeAlias = Callable[[Container[str]], AsyncGenerator[LostGame, None]]


class _Choice(Enum):
    AGAIN = mark("Try again")
    WRONG_LINE = mark("Show why")
    WAY_OUT = mark("Solution")
    NEXT = mark("Next puzzle")
    STOP = mark("Stop")


class _Failure(NamedTuple):
    """A move that loses, and the position in which it was made."""

    replay: Replay
    wrong: Sequence[Move]  # Both lines begin with the player's move.
    right: Sequence[Move]
    reasons: Reasons


async def lost_among(
    games: Sequence[SavedGame], passed: Container[str]
) -> AsyncGenerator[LostGame, None]:
    """Serve as `LostGames` for saved games, of which the newest comes first."""
    for saved in games[:_MAX_SAVED_GAMES]:
        record, seat = saved.record, saved.record.header.seat
        if seat is not None and record.lost and (key := fingerprint(record.events)) not in passed:
            yield LostGame(key, record.events, record.header.rules, seat)


def own_puzzle(lost: LostGame, search: Search) -> Puzzle | None:
    """Return the first position in which the player had one safe move and made another, or None."""
    seat = lost.seat
    try:
        replay = Replay.from_events(lost.events, STANDARD.with_options(lost.rules), Random(0))
    except ValueError:
        return None  # The game was played by a newer version's rules.
    solver = search.solver(seat)
    for step, (game, played, _) in enumerate(replay.steps()):
        if game.to_move != seat:
            continue
        duel = _small_duel(game, search.own_puzzle_cards)
        if duel is not None and _has_another_way_out(solver, duel, played):
            return Puzzle(replay.until(step), solver.depth(duel), lost.key)
    return None


def generated_puzzle(random: Random, depth: int, names: tuple[str, ...], search: Search) -> Puzzle:
    """Return a new puzzle, as near to the depth as any of the candidates."""
    candidates: list[Puzzle] = []
    while len(candidates) < _MAX_CANDIDATES:
        puzzle = _puzzle_from_random_game(random, names, search)
        if puzzle is None:
            continue
        if puzzle.depth == depth:
            return puzzle
        candidates.append(puzzle)
    return min(candidates, key=lambda puzzle: abs(puzzle.depth - depth))


def _puzzle_from_random_game(
    random: Random, names: tuple[str, ...], search: Search
) -> Puzzle | None:
    """Have careless bots play until there is a puzzle. Return None if the game ends first."""
    cuts = ("",) * len(names)
    replay = Replay(Setup(secret=str(random.random()), dealer=0, names=names, cuts=cuts))
    game = replay.game
    while not game.outcome:
        obvious = yardstick(game.legal_moves, game.view(0).trump)
        duel = _small_duel(game, search.generated_puzzle_cards)
        # With only two moves, the way out would always be the one that is not obvious.
        if duel is not None and len(game.legal_moves) > 2:
            solver = search.solver(game.to_move)
            if _has_another_way_out(solver, duel, obvious):
                return Puzzle(replay, solver.depth(duel))
        if random.random() < _RANDOM_MOVE_CHANCE:
            replay.play(random.choice(game.legal_moves))
        else:
            replay.play(obvious)
    return None


def _small_duel(game: Game, most_cards: int) -> PhaseTwo | None:
    """Return the position if it is a choice in a duel of at most so many cards, or else None."""
    phase = phase_of(game)
    if not isinstance(phase, PhaseTwo):
        return None
    if len(phase.in_play) == 2 and len(phase.legal) > 1 and cards_left(phase) <= most_cards:
        return phase
    return None


def _has_another_way_out(solver: Solver, duel: PhaseTwo, move: Move) -> bool:
    """Return whether exactly one move is safe, and it is not this one."""
    safe = solver.safe_moves(duel)
    return len(safe) == 1 and safe[0] != move


async def _attempt(board: Board, puzzle: Puzzle) -> _Failure | None:
    """Let the player play the puzzle out, and return None if they have found the way."""
    replay = puzzle.replay.until(len(puzzle.replay.moves))
    game, searcher = replay.game, board.searcher
    practice = Practice(board, replay, game.to_move)
    board.say(_introduction(puzzle))
    while not practice.is_over:
        if len(game.legal_moves) == 1:
            move = game.legal_moves[0]
        elif game.to_move == practice.seat:
            move = await practice.ask()
            with board.searching():
                failure = await searcher.run(_failure_of, replay, move, searcher.search)
            if failure:
                return failure
        else:
            with board.searching():
                move = await searcher.run(_most_testing_move, game, practice.seat, searcher.search)
        await practice.play(move)
    return None


def _failure_of(replay: Replay, move: Move, search: Search) -> _Failure | None:
    """Return why the move loses, or None if it is safe."""
    phase = phase_of(replay.game)
    assert isinstance(phase, PhaseTwo)
    solver = search.solver(phase.to_move)
    safe = solver.safe_moves(phase)
    if move in safe:
        return None
    wrong, right = ((each, *solver.line(after(phase, each))) for each in (move, safe[0]))
    return _Failure(replay, wrong, right, contrast(replay.game, wrong, right))


def _most_testing_move(game: Game, seat: int, search: Search) -> Move:
    """Return the opponent's move that leaves this seat most room for error."""
    phase, solver = phase_of(game), search.solver(seat)
    assert isinstance(phase, PhaseTwo)
    return max(phase.legal, key=lambda move: solver.depth(after(phase, move)))


def _correction(failure: _Failure, state: GameState, way_out: bool, style: Style) -> str:
    assert state.seat is not None
    names = player_names(state.names)
    why, why_not = (reason_text(each, state.seat, names, style) for each in failure.reasons)
    lines = [tr("No: {move} loses. {why}", move=in_full(failure.wrong[0], state, style), why=why)]
    if way_out:
        move = in_full(failure.right[0], state, style)
        lines.append(tr("The way out: {move}. {why}", move=move, why=why_not))
    return "\n".join(lines)


async def _after_failure(
    board: Board, failure: _Failure, score: str, ways_on: Sequence[_Choice]
) -> _Choice:
    """Show why the move loses, and return `AGAIN` or one of the ways on."""
    state = GameState.of(failure.replay, failure.replay.game.to_move)
    way_out = False
    while True:
        board.set_up(state)
        board.explain(Phrase(_correction, failure, state, way_out, board.style))
        choices = [_Choice.AGAIN, _Choice.WRONG_LINE, _Choice.WAY_OUT, *ways_on]
        if way_out:
            choices.remove(_Choice.WAY_OUT)
        # Enter goes on, as it does after a puzzle that was solved.
        match await choose(board, score, choices, choices.index(ways_on[0])):
            case _Choice.WAY_OUT:
                way_out = True
            case _Choice.WRONG_LINE:
                with suppress(Stop):
                    await step_through_line(board, failure.replay, failure.wrong)
            case choice:
                return choice


async def give_puzzles(
    board: Board,
    lost_games: LostGames,
    scores: Scores,
    random: Random,
    *,
    number: int | None = None,
    depth: int | None = None,
) -> None:
    """Give puzzles until the player stops, or has had `number` of them.

    With a `depth`, all are generated. Otherwise those from the player's lost games come first.
    """
    searcher = board.searcher
    with board.searching():
        await prepare_search(searcher, lambda progress: board.say(str(progress)))
        progress = await scores.read(board.say)
    passed = set(progress.own_puzzles)
    names = tuple(tr(name) for name in _NAMES)
    for given in count(1):
        with board.searching():
            puzzle = None if depth else await _next_own_puzzle(searcher, lost_games, passed)
            if puzzle is None:
                wanted = depth or _depth_for_streak(progress.streak)
                # A job in another process would leave `random` as it is.
                own_random = Random(random.random())
                job = (own_random, wanted, names, searcher.search)
                puzzle = await searcher.run(generated_puzzle, *job)

        failure = await _attempt(board, puzzle)
        # Only the first attempt counts.
        attempt = partial(_count_attempt, puzzle=puzzle, solved=failure is None)
        progress = await scores.update(attempt, board.say)
        score = tr("Streak: {n}; best: {best}.", n=progress.streak, best=progress.best_streak)
        ways_on = [_Choice.STOP] if given == number else [_Choice.NEXT, _Choice.STOP]
        if await _go_over(board, puzzle, failure, score, ways_on) is _Choice.STOP:
            return


async def _go_over(
    board: Board, puzzle: Puzzle, failure: _Failure | None, score: str, ways_on: list[_Choice]
) -> _Choice:
    """Let the player try a failed puzzle as often as they like, and return the way on."""
    praise = tr("Solved, but only a first try counts.") if failure else tr("Solved!")
    while failure:
        choice = await _after_failure(board, failure, score, ways_on)
        if choice is not _Choice.AGAIN:
            board.say(score)
            return choice
        failure = await _attempt(board, puzzle)
    solved = f"{praise} {score}"
    if _Choice.NEXT not in ways_on:
        board.say(solved)
        return _Choice.STOP
    return await choose(board, solved, ways_on)


async def _next_own_puzzle(
    searcher: Searcher, lost_games: LostGames, passed: set[str]
) -> Puzzle | None:
    """Return a puzzle from the latest lost game that has one. Each game is looked at once."""
    async with aclosing(lost_games(passed)) as games:
        async for lost in games:
            passed.add(lost.key)
            if puzzle := await searcher.run(own_puzzle, lost, searcher.search):
                return puzzle
    return None


def _depth_for_streak(streak: int) -> int:
    return min(1 + streak // 2, _MAX_DEPTH)


def _introduction(puzzle: Puzzle) -> str:
    task = tr("One move keeps you from losing. Find it. Choices to get right: {n}.", n=puzzle.depth)
    if puzzle.game:
        return tr("This is from a game that you lost.") + " " + task
    return task


def _count_attempt(progress: Progress, *, puzzle: Puzzle, solved: bool) -> None:
    progress.puzzles_tried += 1
    if not solved:
        progress.streak = 0
        return
    progress.puzzles_solved += 1
    progress.streak += 1
    progress.best_streak = max(progress.best_streak, progress.streak)
    if puzzle.game:
        progress.own_puzzles.append(puzzle.game)
