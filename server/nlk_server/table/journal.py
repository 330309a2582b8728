"""What has changed since the store last committed.

The tables and the lobby do no I/O. They only note here what they have changed. Before anything is
sent, the store reads the journal, writes the present state of those things, and clears it. So a
table that changes ten times between two commits is written once.
"""

from typing import NamedTuple

from nlk_server.table.deal import Deal
from nlk_server.table.player import Player


class FinishedGame(NamedTuple):
    table: str
    deal: Deal
    players: list[Player]  # They are in the order of their seats.
    ladder: bool
    solo: bool


class Journal:
    def __init__(self) -> None:
        # Players are noted by key, with None for one who is forgotten.
        self.players: dict[str, Player | None] = {}
        # These two are dictionaries because a set would not keep the order.
        self.tables: dict[str, None] = {}  # The tables with these names have changed or closed.
        self.accounts: dict[str, None] = {}  # The accounts with these keys have changed or gone.
        self.moves: list[tuple[str, str]] = []  # Each pair is a game's id and a move.
        # The moves of the games with these ids are no longer needed.
        self.old_games: list[str] = []
        self.results: list[FinishedGame] = []
        self.host_changed = False  # The bans, the operator's kicks or the link's key have changed.

    def player_changed(self, player: Player) -> None:
        # A forgotten player has no key. Their seat may outlive them, and must not bring them back.
        if player.key:
            self.players[player.key] = player

    def clear(self) -> None:
        self.players.clear()
        self.tables.clear()
        self.accounts.clear()
        self.moves.clear()
        self.old_games.clear()
        self.results.clear()
        self.host_changed = False
