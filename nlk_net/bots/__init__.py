"""Strategies: a turn in, a move out."""

from nlk_net.bots.analysis import Analysis, analyse
from nlk_net.bots.levels import LEVELS, easy, expert, hard, normal
from nlk_net.bots.turn import Position, Strategy, Turn

__all__ = [
    "LEVELS", "Analysis", "Position", "Strategy", "Turn", "analyse", "easy", "expert", "hard",
    "normal",
]  # fmt: skip
