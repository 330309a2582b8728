"""How the expert spends its budgets. They suit only the compiled search."""

from itertools import islice
from random import Random

from nlk_net.bots.search import NO_EXPERT, Search, habits
from nlk_net.bots.search.guesses import guesses
from nlk_net.bots.search.solver import is_small_duel
from nlk_net.bots.search.tree import search_in_rounds
from nlk_net.game import Move, Replay
from nlk_net.game.game import phase_of
from nlk_net.game.phase_one import PhaseOne

_SAFE_ENOUGH = 0.004  # The search stops early if its best move loses no more often than this.


def best_move(replay: Replay, random: Random, search: Search) -> Move:
    """Return the expert's move at the end of `replay`. Raises `ImportError` for a plain search."""
    if not search.compiled:
        raise ImportError(NO_EXPERT)
    phase = phase_of(replay.game)
    if isinstance(phase, PhaseOne):
        return _best_gift(phase, random, search)
    if is_small_duel(phase):
        proved = search.solver(phase.to_move).first_safe_move(phase)
        if proved:
            return proved
    tree = search.tree(
        phase, phase.to_move, random, search.expert_nodes, habits.by_likelihood(replay)
    )
    return search_in_rounds(tree, search.expert_rounds, search.expert_round_work, _SAFE_ENOUGH)


def _best_gift(phase: PhaseOne, random: Random, search: Search) -> Move:
    risks = dict.fromkeys(phase.legal, 0.0)
    for starts in islice(guesses(phase, random), search.expert_guesses // len(risks)):
        for move, start in starts.items():
            # A tree with no room for nodes only plays out.
            tree = search.tree(start, phase.to_move, random, nodes=0)
            playouts, losses = tree.run(search.expert_guess_work)
            risks[move] += losses / playouts
    return min(risks, key=lambda move: risks[move])
