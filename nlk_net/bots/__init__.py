"""Strategies: a turn in, a move out."""

from nlk_net.bots.hard_level import hard
from nlk_net.bots.levels import LEVELS, easy, normal
from nlk_net.bots.turn import Strategy, Turn

__all__ = ["LEVELS", "Strategy", "Turn", "easy", "hard", "normal"]
