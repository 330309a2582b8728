"""Games played straight on the engine."""

from random import Random

from nlk_net.bots.turn import turn_in
from nlk_net.game import Replay, Rules, Setup
from nlk_net.game.rules import OPTIONS, STANDARD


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


def outcome(seed, strategies, rules=STANDARD):
    *_, (game, _) = turns(seed, strategies, rules)
    return game.outcome
