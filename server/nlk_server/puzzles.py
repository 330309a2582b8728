"""The moves that hard bots owe. A search takes too long for a table to wait for it in place."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from nlk_server.deal import Deal

if TYPE_CHECKING:
    from nlk_server.table import Table

HARD = "hard"


class Puzzle(NamedTuple):
    table: Table
    deal: Deal
    moves_made: int

    @property
    def is_open(self) -> bool:
        """The clock may have run out meanwhile."""
        return self.deal.moves_made == self.moves_made


# The oldest first. A table has one at most, so the queue is bounded and fair.
Puzzles: TypeAlias = "dict[Table, Puzzle]"
