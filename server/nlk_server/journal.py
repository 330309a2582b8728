"""What has changed since the store last committed. Noting a change does no I/O."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nlk_server.player import Player

if TYPE_CHECKING:
    from nlk_server.table import Table


class Journal:
    def __init__(self) -> None:
        # None stands for one that is gone.
        self.players: dict[str, Player | None] = {}  # by key
        self.tables: dict[str, Table | None] = {}  # by name
        self.moves: list[tuple[str, int, str]] = []  # game, number, move
        self.old_games: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.moves or self.tables or self.players or self.old_games)

    def player_changed(self, player: Player) -> None:
        # A forgotten player's seat may outlive them, and must not bring them back.
        if player.key:
            self.players[player.key] = player

    def clear(self) -> None:
        self.players.clear()
        self.tables.clear()
        self.moves.clear()
        self.old_games.clear()
