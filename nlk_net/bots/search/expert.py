"""How the expert spends its budgets. They suit only the compiled search."""

from random import Random

from nlk_net.bots.search import NO_EXPERT, Search, habits
from nlk_net.bots.search.solver import after, is_small_duel
from nlk_net.bots.search.tree import Tree
from nlk_net.game import Move, Replay
from nlk_net.game.game import phase_of
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo

_WORK_PER_GUESS = 40  # A guess at the talon, with the game that follows, is about this much work.
_SAFE_ENOUGH = 0.004  # The search stops early if its best move loses no more often than this.


def best_move(replay: Replay, random: Random, search: Search) -> Move:
    """Return the expert's move at the end of `replay`. Raises `ImportError` for a plain search."""
    if not search.compiled:
        raise ImportError(NO_EXPERT)
    phase = phase_of(replay.game)
    if isinstance(phase, PhaseOne):
        chances = search.gift_chances(phase, random, search.expert_guesses * _WORK_PER_GUESS)
        return min(chances, key=lambda move: chances[move])
    proved = _best_proved_moves(phase, search) if is_small_duel(phase) else []
    if len(proved) == 1:
        return proved[0]
    tree = search.tree(
        phase, phase.to_move, random, search.expert_nodes, habits.by_likelihood(replay)
    )
    _search_until_settled(tree, search)
    ranked = [branch.move for branch in tree.branches()]
    # A small search may not have tried any of the proved moves.
    return next(move for move in ranked + proved if move in proved or not proved)


def _best_proved_moves(phase: PhaseTwo, search: Search) -> list[Move]:
    """Return a move that wins this small duel, or else all the moves that draw it."""
    (opponent,) = (seat for seat in phase.in_play if seat != phase.to_move)
    safe = search.solver(phase.to_move).safe_moves(phase)
    opponents_solver = search.solver(opponent)
    for move in safe:
        if not opponents_solver.is_safe(after(phase, move)):
            return [move]
    return safe


def _search_until_settled(tree: Tree, search: Search) -> None:
    """Search in rounds, until the best move seldom loses or no other can catch up."""
    for done in range(1, search.expert_rounds + 1):
        tree.run(search.expert_round_work)
        branches = tree.branches()
        best, second = branches[:2]
        visits_to_come = sum(each.visits for each in branches) * (search.expert_rounds / done - 1)
        is_safe = best.losses <= _SAFE_ENOUGH * best.visits
        if is_safe or best.visits - second.visits > visits_to_come:
            return
