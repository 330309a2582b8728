"""Games played straight on the engine."""

from dataclasses import replace
from random import Random

import pytest

from nlk_net.bots import easy, normal
from nlk_net.bots.search import PLAIN_SEARCH, installed_search
from nlk_net.bots.turn import turn_in
from nlk_net.game import Replay, Rules, Setup
from nlk_net.game.rules import OPTIONS, STANDARD

needs_fast = pytest.mark.skipif(not installed_search().compiled, reason="Numba has no wheel here")


def hasty(search):
    """Return the same search with small budgets."""
    return replace(
        search,
        hard_gift_work=200,
        hard_round_work=100,
        expert_guesses=20,
        expert_round_work=2_000,
        analysis_work=search.analysis_work // 20,
    )


HASTY = hasty(PLAIN_SEARCH)  # for tests that are not about the search, and must not wait for Numba


def any_rules(seed):
    random = Random(seed)
    return Rules(**{name: random.choice(values) for name, values in OPTIONS.items()})


def turns(seed, strategies, rules=STANDARD):
    """Yields the real game and the turn before each move, and last the game and None."""
    players, random = len(strategies), Random(seed)
    blank = ("",) * players
    setup = Setup(secret=str(seed), dealer=seed % players, names=blank, cuts=blank, rules=rules)
    replay = Replay(setup)
    game = replay.game
    while not game.outcome:
        turn = turn_in(game, replay.events, random)
        yield game, turn
        replay.play(strategies[game.to_move](turn))
    yield game, None


def careless(turn):
    return (easy if turn.random.random() < 0.2 else normal)(turn)


def finished(seed, players=4, rules=STANDARD):
    """A whole game of careless bots."""
    names, random = tuple("ABCDEFGHI"[:players]), Random(seed)
    replay = Replay(
        Setup(secret=str(seed), dealer=0, names=names, cuts=("",) * players, rules=rules)
    )
    while not replay.game.outcome:
        replay.play(careless(turn_in(replay.game, (), random)))
    return replay


def choices(replay):
    """The positions with more than one legal move."""
    return [game.copy() for game, _, _ in replay.steps() if len(game.legal_moves) > 1]


def outcome(seed, strategies, rules=STANDARD):
    *_, (game, _) = turns(seed, strategies, rules)
    return game.outcome
