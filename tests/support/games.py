"""Games played straight on the engine."""

from random import Random

from nlk_net.bots.turn import turn_in
from nlk_net.game import Game, Rules, shuffled
from nlk_net.game.events import Dealt
from nlk_net.game.rules import OPTIONS, STANDARD


def any_rules(seed):
    random = Random(seed)
    return Rules(**{name: random.choice(values) for name, values in OPTIONS.items()})


def turns(seed, strategies, rules=STANDARD):
    """Yields the real game and the turn before each move, and last the game and None."""
    players, random = len(strategies), Random(seed)
    blank = ("",) * players
    game = Game(shuffled(str(seed), blank), players=players, dealer=seed % players, rules=rules)
    events = [Dealt("g", game.dealer, "", blank, game.first_cards, blank)]
    while not game.outcome:
        turn = turn_in(game, events, random)
        yield game, turn
        events += game.play(strategies[game.to_move](turn))
    yield game, None


def outcome(seed, strategies, rules=STANDARD):
    *_, (game, _) = turns(seed, strategies, rules)
    return game.outcome
