"""Strategies: a turn in, a move out."""

from nlk_net.bots.levels import LEVELS, easy, hard, normal
from nlk_net.bots.turn import Position, Strategy, Turn

__all__ = ["LEVELS", "Position", "Strategy", "Turn", "easy", "hard", "normal"]
