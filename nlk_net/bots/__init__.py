"""Strategies: a turn in, a move out."""

from typing import TYPE_CHECKING

from nlk_net.bots.analysis import Analysis, analyse
from nlk_net.bots.levels import easy, expert, hard, installed_levels, normal
from nlk_net.bots.turn import Position, Strategy, Turn

__all__ = [
    "LEVELS", "Analysis", "Position", "Strategy", "Turn", "analyse", "easy", "expert", "hard",
    "normal",
]  # fmt: skip

LEVELS: dict[str, Strategy]  # It depends on what is installed, so it is made at its first use.

if not TYPE_CHECKING:  # Otherwise a type checker would accept any name from this module.

    def __getattr__(name: str) -> object:
        if name == "LEVELS":
            return installed_levels()
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*globals(), "LEVELS"]
