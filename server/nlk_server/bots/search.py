"""What a search process is asked to call. It is not in pool.py, which imports far more."""

from nlk_net.bots.levels import strategy_for
from nlk_net.bots.search import Search
from nlk_net.bots.turn import Position
from nlk_net.game import Move


def choose_move(level: str, search: Search, position: Position) -> Move:
    return strategy_for(level, search)(position.turn())
