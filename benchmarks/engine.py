"""Random playouts through the public game API. The deal is timed, but counts as no move."""

import random
import time
from statistics import median

from nlk_net.game import Game
from nlk_net.game.cards import pack


def playout() -> int:
    """Play one game at random, and return its number of moves."""
    deck = pack(4)
    random.shuffle(deck)
    game = Game(deck, players=4, dealer=0)
    moves = 0
    while not game.outcome:
        game.play(random.choice(game.legal_moves))
        moves += 1
    return moves


def engine() -> None:
    random.seed(1)
    speeds = [_moves_per_second() for _ in range(3)]
    print(f"Random playouts: {median(speeds):,.0f} moves per CPU-second")


def _moves_per_second() -> float:
    start = time.process_time()
    moves = 0
    while (seconds := time.process_time() - start) < 2:
        moves += playout()
    return moves / seconds
