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

from collections.abc import Container, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

from nlk_client.coach.board import Board, Practice
from nlk_client.coach.progress import FORMAT, Progress, read_progress, updating_progress
from nlk_client.coach.review import prepare_search
from nlk_client.i18n import tr
from nlk_client.saved_games import SavedGame, fingerprint
from nlk_client.text.decisions import describe
from nlk_client.text.names import player_names
from nlk_client.text.reasons import reason
from nlk_client.text.style import Style
from nlk_net.bots.search import Search
from nlk_net.bots.search.solver import Solver, after, cards_left
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Game, Move, Replay, Setup
from nlk_net.game.game import phase_of
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.record import Record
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
    game: str = ""  # A puzzle from the player's own game has that game's fingerprint.


def own_puzzle(games: Sequence[SavedGame], passed: Container[str], search: Search) -> Puzzle | None:
    """Return a puzzle from the latest lost game that has one, or None.

    The newest of `games` comes first. Those whose fingerprints are in `passed` are left out.
    """
    for saved in games[:_MAX_SAVED_GAMES]:
        record, seat = saved.record, saved.record.header.seat
        if seat is None or not record.lost or fingerprint(record.events) in passed:
            continue
        try:
            puzzle = _missed_way_out(record, seat, search)
        except ValueError:
            continue  # The game was played by a newer version's rules.
        if puzzle is not None:
            return puzzle
    return None


def _missed_way_out(record: Record, seat: int, search: Search) -> Puzzle | None:
    """Return the first position in which the seat had one safe move and made another, or None."""
    rules = STANDARD.with_options(record.header.rules)
    replay = Replay.from_events(record.events, rules, Random(0))
    solver = search.solver(seat)
    for step, (game, played, _) in enumerate(replay.steps()):
        if game.to_move != seat:
            continue
        duel = _small_duel(game, search.own_puzzle_cards)
        if duel is not None and _has_another_way_out(solver, duel, played):
            return Puzzle(replay.until(step), solver.depth(duel), fingerprint(record.events))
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


async def solve(board: Board, puzzle: Puzzle, introduction: str) -> bool:
    """Let the player play the puzzle out, and return whether they found the way."""
    game = puzzle.replay.game
    practice = Practice(board, puzzle.replay, game.to_move)
    solver = board.searcher.search.solver(game.to_move)
    board.say(introduction)
    while not practice.is_over:
        phase = phase_of(game)
        assert isinstance(phase, PhaseTwo)
        if game.to_move == practice.seat and len(game.legal_moves) > 1:
            move = await practice.ask()
            safe = solver.safe_moves(phase)
            if move not in safe:
                board.say(_correction(practice, move, safe[0], board.style))
                return False
        else:
            move = _most_testing_move(solver, phase)
        await practice.play(move)
    return True


def _most_testing_move(solver: Solver, phase: PhaseTwo) -> Move:
    """Return the move that leaves the player most room for error."""
    return max(phase.legal, key=lambda move: solver.depth(after(phase, move)))


def _correction(practice: Practice, wrong: Move, right: Move, style: Style) -> str:
    return tr(
        "No: {wrong} loses. The way out: {right}. {why}",
        wrong=describe(wrong, practice.state, style),
        right=describe(right, practice.state, style),
        why=reason(practice.game, right, player_names(practice.state.names), style),
    )


async def give_puzzles(
    board: Board,
    games: Sequence[SavedGame],
    random: Random,
    *,
    number: int | None,
    depth: int | None,
) -> None:
    """Give puzzles until the player stops, or has had `number` of them.

    With a `depth`, all are generated. Otherwise those from the player's `games` come first.
    """
    searcher = board.searcher
    await prepare_search(searcher, lambda progress: board.say(str(progress)))
    progress = read_progress(board.say) or Progress(FORMAT)
    passed = set(progress.own_puzzles)
    names = tuple(tr(name) for name in _NAMES)
    for given in count(1):
        puzzle = None
        if not depth:
            puzzle = await searcher.run(own_puzzle, games, passed, searcher.search)
        if puzzle is None:
            wanted = depth or _depth_for_streak(progress.streak)
            puzzle = await searcher.run(generated_puzzle, random, wanted, names, searcher.search)
        passed.add(puzzle.game)

        solved = await solve(board, puzzle, _introduction(puzzle))
        with updating_progress(board.say) as progress:
            _count_attempt(progress, puzzle, solved=solved)
        score = tr("Streak: {n}; best: {best}.", n=progress.streak, best=progress.best_streak)
        if solved:
            score = tr("Solved!") + " " + score

        if given == number:
            board.say(score)
            return
        wants_more = await board.ask(score, [tr("Next puzzle"), tr("Stop")]) == 0
        if not wants_more:
            return


def _depth_for_streak(streak: int) -> int:
    return min(1 + streak // 2, _MAX_DEPTH)


def _introduction(puzzle: Puzzle) -> str:
    task = tr("One move keeps you from losing. Find it. Depth: {n}.", n=puzzle.depth)
    if puzzle.game:
        return tr("This is from a game that you lost.") + " " + task
    return task


def _count_attempt(progress: Progress, puzzle: Puzzle, *, solved: bool) -> None:
    progress.puzzles_tried += 1
    if not solved:
        progress.streak = 0
        return
    progress.puzzles_solved += 1
    progress.streak += 1
    progress.best_streak = max(progress.best_streak, progress.streak)
    if puzzle.game:
        progress.own_puzzles.append(puzzle.game)
