"""What has changed since the store last committed.

The tables and the lobby do no I/O. They only note here what they have changed. Before anything is
sent, the store reads the journal, writes the present state of those things, and clears it. So a
table that changes ten times between two commits is written once.
"""

from nlk_server.table.deal import Deal
from nlk_server.table.player import Player


class Journal:
    def __init__(self) -> None:
        self.players: dict[str, Player | None] = {}  # by key, with None for one who is forgotten
        # These two are dictionaries because a set would not keep the order.
        self.tables: dict[str, None] = {}  # the names of those that changed or closed
        self.accounts: dict[str, None] = {}  # the keys of those that changed or were dropped
        self.moves: list[tuple[str, str]] = []  # each with its game's id before it
        self.old_games: list[str] = []  # the ids of games whose moves are no longer needed
        self.results: list[tuple[str, Deal]] = []  # finished games, with their tables' names
        self.bans_changed = False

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
        self.bans_changed = False
