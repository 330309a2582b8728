"""The house bots."""

from nlk_net.bots.search.duel import safe_move
from nlk_net.bots.search.gifts import best_gift
from nlk_net.bots.search.tree import best_move
from nlk_net.bots.turn import Strategy, Turn, replay_to
from nlk_net.bots.yardstick import yardstick
from nlk_net.game import Move, Replay
from nlk_net.game.game import phase_of
from nlk_net.game.phase_one import PhaseOne
from nlk_net.game.phase_two import PhaseTwo

_STRONGEST_HABIT = 0.95  # below 1, as a player who has always played like `normal` may yet differ


def easy(turn: Turn) -> Move:
    """Any legal move."""
    return turn.random.choice(turn.legal)


def normal(turn: Turn) -> Move:
    """The yardstick that the strength of other bots is stated against."""
    return yardstick(turn.legal, turn.view.trump)


def hard(turn: Turn) -> Move:
    """A search that remembers every card. Given no events, it plays as `normal` does."""
    if len(turn.legal) == 1 or not turn.events:
        return normal(turn)
    replay = replay_to(turn.view.seat, turn.events, turn.rules, turn.random)
    phase = phase_of(replay.game)
    if isinstance(phase, PhaseOne):
        return best_gift(phase, turn.random)
    return safe_move(phase) or best_move(phase, _habits(replay), turn.random)


def _habits(replay: Replay) -> list[float]:
    """By seat, the share of choices so far that were `normal`'s; 0 for the seat to move."""
    # Each seat starts at one choice in two, so that a few choices prove little.
    usual, choices = [1] * replay.game.players, [2] * replay.game.players
    for game, move, _ in replay.steps():
        phase = phase_of(game)
        if isinstance(phase, PhaseTwo) and len(phase.legal) > 1:
            choices[phase.to_move] += 1
            usual[phase.to_move] += move == yardstick(phase.legal, phase.trump)
    usual[replay.game.to_move] = 0
    return [_STRONGEST_HABIT * part / whole for part, whole in zip(usual, choices, strict=True)]


LEVELS: dict[str, Strategy] = {"easy": easy, "normal": normal, "hard": hard}
