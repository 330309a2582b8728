"""Tries each move of phase two in 12 playouts, and picks the one that loses least."""

from random import Random

from nlk_net.bots import Turn
from nlk_net.game import Game

PLAYOUTS = 12
SLIPS = 0.1  # This share of a playout's moves is made at random.


def choose(turn: Turn) -> str:
    trump = turn.view.trump
    if trump is None or len(turn.legal) == 1:
        return turn.legal[0]
    game = turn.game()

    def losses(move: str) -> int:
        losers = [loser_after(move, game.copy(), trump, turn.random) for _ in range(PLAYOUTS)]
        return losers.count(turn.view.seat)

    usual = usual_move(game.legal_moves, trump)
    # Among the moves that lose least, the usual one is preferred.
    return min(turn.legal, key=lambda move: (losses(move), move != usual))


def loser_after(move: str, game: Game, trump: str, random: Random) -> int | None:
    game.play(move)
    while not game.outcome:
        if random.random() < SLIPS:
            game.play(random.choice(game.legal_moves))
        else:
            game.play(usual_move(game.legal_moves, trump))
    return game.outcome.loser


def usual_move(legal: tuple[str, ...], trump: str) -> str:
    """Return `normal`'s move: the lowest card that is no trump, or `pass`, or the first move."""
    for move in legal:
        if move != "take" and not move.endswith(trump):
            return move
    return legal[0]
