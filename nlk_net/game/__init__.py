"""The rules of NLK, with no I/O and no randomness of their own."""

from nlk_net.game.cards import Card
from nlk_net.game.game import Game, IllegalMove
from nlk_net.game.moves import Move
from nlk_net.game.record import BadRecord
from nlk_net.game.replay import Replay, Setup
from nlk_net.game.rules import BadRule, Rules
from nlk_net.game.shuffle import shuffled
from nlk_net.game.view import View

__all__ = [
    "BadRecord", "BadRule", "Card", "Game", "IllegalMove", "Move", "Replay", "Rules", "Setup",
    "View", "shuffled",
]  # fmt: skip
