"""The rules again, on bit sets, for searches and for learning.

`PhaseOne` and `PhaseTwo` read like the rules page, and make moves and events. A search plays
millions of games and wants neither. So each phase is written here a second time, as functions that
change a few integers. Property tests hold the two versions equal.

These functions run as plain Python, and Numba compiles the same source. In Python a position is
one of the dataclasses here. In compiled code it is a NumPy record with the same fields, which
`nlk_net.bots.search.compiled.records` derives from the dataclass. So a function that takes a
position may use only integers, its fields and other such functions.
"""

from typing import Annotated, TypeAlias

from nlk_net.game.bits import Bits
from nlk_net.game.cards import CARDS, MAX_PLAYERS

# A list in a position is annotated with its NumPy type and its greatest length.
SetsBySeat: TypeAlias = Annotated[list[Bits], "i8", MAX_PLAYERS]
NumbersBySeat: TypeAlias = Annotated[list[int], "i8", MAX_PLAYERS]
# A card's number is its place in `CARDS`. One more entry lets `bit_length` serve as an index too.
SetsByCard: TypeAlias = Annotated[list[Bits], "i8", len(CARDS) + 1]
NumbersByCard: TypeAlias = Annotated[list[int], "i1", len(CARDS)]
