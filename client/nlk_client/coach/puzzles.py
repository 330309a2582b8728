"""Duels with one proved way out."""

from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from nlk_client.coach.board import Board, Practice
from nlk_client.coach.progress import FORMAT, Progress, read_progress, updating_progress
from nlk_client.coach.review import prepare_search
from nlk_client.i18n import tr
from nlk_client.saved_games import fingerprint, newest_first
from nlk_client.text.decisions import describe
from nlk_client.text.reasons import reason
from nlk_net.bots.search import Search
from nlk_net.bots.search.solver import after, cards_left
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Game, Replay, Setup
from nlk_net.game.events import Ended
from nlk_net.game.game import phase_of
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.rules import STANDARD
from nlk_net.text import mark

_CANDIDATES = 25  # of which the one nearest to the wanted depth is taken
_GAMES_SEARCHED = 200
_SLIPS = 0.2
_DEEPEST = 6
_NAMES = (mark("North"), mark("East"), mark("South"), mark("West"))


class Puzzle(NamedTuple):
    replay: Replay  # up to the position
    depth: int  # how often the player could go wrong on the way out
    game: str = ""  # the fingerprint of the player's own game that it is from


def own_puzzle(folder: Path, passed: Container[str], search: Search) -> Puzzle | None:
    """From the latest lost game in which the player missed the one way out."""
    for _, record in islice(newest_first(folder), _GAMES_SEARCHED):
        if not record or (own := fingerprint(record.events)) in passed:
            continue
        seat, end = record.header.seat, record.events[-1]
        if seat is None or not (isinstance(end, Ended) and end.loser == seat):
            continue
        with suppress(ValueError):  # a newer version's rules
            rules = STANDARD.with_options(record.header.rules)
            replay, solver = (
                Replay.from_events(record.events, rules, Random(0)),
                search.solver(seat),
            )
            for step, (game, move, _) in enumerate(replay.steps()):
                if game.to_move == seat and (duel := _duel(game, search.own_puzzle_cards)):
                    safe = solver.safe_moves(duel)
                    if len(safe) == 1 and safe != [move]:
                        return Puzzle(replay.until(step), solver.depth(duel), own)
    return None


def generated_puzzle(random: Random, depth: int, names: tuple[str, ...], search: Search) -> Puzzle:
    found = []
    for puzzle in islice(_generate(random, names, search), _CANDIDATES):
        if puzzle.depth == depth:
            return puzzle
        found.append(puzzle)
    return min(found, key=lambda puzzle: abs(puzzle.depth - depth))


def _generate(random: Random, names: tuple[str, ...], search: Search) -> Iterator[Puzzle]:
    """From games of careless bots. The usual move is never the way out."""
    while True:
        cuts = ("",) * len(names)
        replay = Replay(Setup(secret=str(random.random()), dealer=0, names=names, cuts=cuts))
        game = replay.game
        while not game.outcome:
            usual = yardstick(game.legal_moves, game.view(0).trump)
            if len(game.legal_moves) > 2 and (duel := _duel(game, search.generated_puzzle_cards)):
                solver = search.solver(game.to_move)
                if len(safe := solver.safe_moves(duel)) == 1 and safe != [usual]:
                    yield Puzzle(replay, solver.depth(duel))
                    break
            replay.play(random.choice(game.legal_moves) if random.random() < _SLIPS else usual)


def _duel(game: Game, most_cards: int) -> PhaseTwo | None:
    phase = phase_of(game)
    if isinstance(phase, PhaseTwo) and len(phase.in_play) == 2 and len(phase.legal) > 1:
        return phase if cards_left(phase) <= most_cards else None
    return None


async def solve(board: Board, puzzle: Puzzle, introduction: str) -> bool:
    """The opponent makes the replies that leave most room for error."""
    game = puzzle.replay.game
    practice = Practice(board, puzzle.replay, game.to_move)
    solver = board.searcher.search.solver(game.to_move)
    board.say(introduction)
    while not practice.is_over:
        phase = phase_of(game)
        assert isinstance(phase, PhaseTwo)
        if game.to_move != practice.seat or len(game.legal_moves) == 1:
            move = max(game.legal_moves, key=lambda move: solver.depth(after(phase, move)))
        elif (move := await practice.ask()) not in (safe := solver.safe_moves(phase)):
            wrong, right = (describe(m, practice.state, board.style) for m in (move, safe[0]))
            why = reason(game, safe[0], practice.state.names, board.style)
            board.say(
                tr(
                    "No: {wrong} loses. The way out: {right}. {why}",
                    wrong=wrong,
                    right=right,
                    why=why,
                )
            )
            return False
        await practice.play(move)
    return True


async def give_puzzles(
    board: Board, folder: Path, random: Random, *, number: int | None, depth: int | None
) -> None:
    """With no `depth`, they get deeper as the streak grows."""
    await prepare_search(board.searcher, lambda progress: board.say(str(progress)))
    progress = read_progress(board.say) or Progress(FORMAT)
    passed, names = set(progress.own_puzzles), tuple(map(tr, _NAMES))
    search = board.searcher.search
    for done in count(1):
        wanted = depth or min(1 + progress.streak // 2, _DEEPEST)
        puzzle = None if depth else await board.searcher.run(own_puzzle, folder, passed, search)
        puzzle = puzzle or await board.searcher.run(generated_puzzle, random, wanted, names, search)
        passed.add(puzzle.game)
        text = tr("One move keeps you from losing. Find it. Depth: {n}.", n=puzzle.depth)
        own = [tr("This is from a game that you lost.")] * bool(puzzle.game)
        solved = await solve(board, puzzle, " ".join([*own, text]))
        with updating_progress(board.say) as progress:
            progress.puzzles_tried += 1
            progress.puzzles_solved += solved
            progress.streak = progress.streak + 1 if solved else 0
            progress.best_streak = max(progress.best_streak, progress.streak)
            progress.own_puzzles += [puzzle.game] * bool(solved and puzzle.game)
        score = tr("Streak: {n}; best: {best}.", n=progress.streak, best=progress.best_streak)
        score = f"{tr('Solved!')} {score}" if solved else score
        if done == number:
            return board.say(score)
        if await board.ask(score, [tr("Next puzzle"), tr("Stop")]):
            return None
    return None
