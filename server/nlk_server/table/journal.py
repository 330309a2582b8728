"""What has changed since the store last committed. Noting a change does no I/O."""

from nlk_server.table.deal import Deal
from nlk_server.table.player import Player


class Journal:
    def __init__(self) -> None:
        self.players: dict[str, Player | None] = {}  # by key; None for one who is forgotten
        self.tables: dict[str, None] = {}  # the names of those that changed or closed, in order
        self.moves: list[tuple[str, str]] = []  # game, move
        self.old_games: list[str] = []
        self.accounts: dict[str, None] = {}  # the keys of those that changed or were dropped
        self.results: list[tuple[str, Deal]] = []  # finished games, with their tables' names
        self.bans_changed = False

    def player_changed(self, player: Player) -> None:
        # A forgotten player's seat may outlive them, and must not bring them back.
        if player.key:
            self.players[player.key] = player

    def clear(self) -> None:
        for changes in (
            self.players,
            self.tables,
            self.moves,
            self.old_games,
            self.accounts,
            self.results,
        ):
            changes.clear()
        self.bans_changed = False
