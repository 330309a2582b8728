"""How the hard bot spends its budgets. It uses only plain Python, whatever is installed."""

from contextlib import suppress
from random import Random

from nlk_net.bots.search import Search, habits
from nlk_net.bots.search.guesses import WORK_PER_GUESS, guesses
from nlk_net.bots.search.playout import play_out, score
from nlk_net.bots.search.solver import Solver, TooBig, is_small_duel
from nlk_net.bots.search.tree import PlainTree, search_in_rounds
from nlk_net.game import Move, Replay
from nlk_net.game.game import phase_of
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo

_SAFE_ENOUGH = 0.025  # The search stops early if its best move loses no more often than this.


def best_move(replay: Replay, random: Random, search: Search) -> Move:
    """Return the hard bot's move at the end of `replay`."""
    phase = phase_of(replay.game)
    if isinstance(phase, PhaseOne):
        return _best_gift(phase, random, search)
    if proved := safe_move(phase, search):
        return proved
    tree = PlainTree(phase, phase.to_move, random, habits.by_share(replay))
    return search_in_rounds(tree, search.hard_rounds, search.hard_round_work, _SAFE_ENOUGH)


def safe_move(phase: PhaseTwo, search: Search) -> Move | None:
    """Return a move of a small duel that is proved not to lose, or None if none is found."""
    if is_small_duel(phase):
        with suppress(TooBig):
            return Solver(phase.to_move, search.hard_solver_positions).first_safe_move(phase)
    return None


def _best_gift(phase: PhaseOne, random: Random, search: Search) -> Move:
    totals = dict.fromkeys(phase.legal, 0.0)
    guessed = guesses(phase, random)
    work = 0
    while work < search.hard_gift_work:
        for move, start in next(guessed).items():
            went_out, loser, bouts = play_out(start, random)
            totals[move] += score(phase.to_move, went_out, loser, len(phase.stacks))
            # Drawing and placing a card takes about as long as a bout.
            work += bouts + len(phase.talon) + WORK_PER_GUESS
    return max(totals, key=lambda move: totals[move])
