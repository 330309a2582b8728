"""The hard bot. It remembers every card, so in phase two it knows every hand."""

from nlk_net.bots.search.duel import safe_move
from nlk_net.bots.search.gifts import best_gift
from nlk_net.bots.search.tree import best_move
from nlk_net.bots.turn import Turn
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Move
from nlk_net.game.game import phase_of
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo
from nlk_net.game.retracing import dealt_again, retrace

_STRONGEST_HABIT = 0.95  # anybody may start to think


def hard(turn: Turn) -> Move:
    """A search. Given no events to remember, it plays as `normal` does."""
    if len(turn.legal) == 1 or not turn.events:
        return yardstick(turn.legal, turn.view.trump)
    phase, habits = _recall(turn)
    if isinstance(phase, PhaseOne):
        return best_gift(phase, turn.random)
    return safe_move(phase) or best_move(phase, habits, turn.random)


def _recall(turn: Turn) -> tuple[PhaseOne | PhaseTwo, list[float]]:
    """The position, and how much each of the others has played like the yardstick so far."""
    game = dealt_again(turn.events, turn.rules, turn.random)
    # Before any is seen, one choice in two counts as the usual one.
    usual, choices = [1] * game.players, [2] * game.players
    for move, _ in retrace(game, turn.events, turn.view.seat):
        phase = phase_of(game)
        if isinstance(phase, PhaseTwo) and len(phase.legal) > 1:
            choices[phase.to_move] += 1
            usual[phase.to_move] += move == yardstick(phase.legal, phase.trump)
    habits = [_STRONGEST_HABIT * part / whole for part, whole in zip(usual, choices, strict=True)]
    habits[turn.view.seat] = 0
    return phase_of(game), habits
