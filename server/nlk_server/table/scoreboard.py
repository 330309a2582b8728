"""A table's standings, and its match."""

from collections.abc import Sequence

from nlk_net.protocol.replies import Standing
from nlk_server.table.player import Player

_MOST_KEPT = 30


class Scoreboard:
    __slots__ = ("by_player", "match", "match_loser", "standings")

    def __init__(self) -> None:
        self.start(None)

    def start(self, match: int | None) -> None:
        """Start anew. A match ends when somebody has lost that many games."""
        self.match = match
        self.match_loser: str | None = None
        self.restore({})

    def restore(self, by_player: dict[str, Standing]) -> None:
        self.by_player = by_player  # the one who played longest ago comes first
        self.standings = tuple(sorted(by_player.values(), key=lambda s: (s.losses, -s.games)))

    def add_game(self, players: Sequence[Player], loser: int | None) -> None:
        for seat, player in enumerate(players):
            key = player.account or player.name
            before = self.by_player.pop(key, Standing("", 0, 0))
            losses = before.losses + (seat == loser)
            self.by_player[key] = Standing(player.name, before.games + 1, losses, player.bot)
            if losses == self.match:
                self.match_loser = player.name
        self.restore(dict(list(self.by_player.items())[-_MOST_KEPT:]))
