"""What a bot is given to choose from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeAlias

from nlk_net.game import Move, View


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    legal: Sequence[Move]
    view: View
    random: Random


Strategy: TypeAlias = Callable[[Turn], Move]
