"""A table's standings, and its match."""

from collections.abc import Iterable, Sequence

from nlk_net.protocol.replies import Standing
from nlk_server.table.player import Player
from nlk_server.table.records import TableRecord

_MOST_KEPT = 30


class Scoreboard:
    __slots__ = ("by_player", "match", "match_loser", "standings")

    def __init__(self) -> None:
        self.start(None)

    def start(self, match: int | None) -> None:
        """Clear the scores. A match ends when somebody has lost `match` games."""
        self.match = match
        self.match_loser: str | None = None
        self.by_player: dict[str, Standing] = {}  # Whoever played longest ago comes first.
        self.standings: tuple[Standing, ...] = ()  # The best comes first.

    def people_among(self, players: Iterable[Player]) -> list[Player]:
        """Return those of the players who are people and have played in an unfinished match."""
        if self.match is None or self.match_loser is not None:
            return []
        return [player for player in players if not player.bot and _key(player) in self.by_player]

    def begin_game(self, players: Sequence[Player]) -> None:
        """Begin a new match if the last one is over, or if none of its people is dealt in."""
        if self.match is None:
            return
        has_people = any(not standing.bot for standing in self.standings)
        if self.match_loser is not None or (has_people and not self.people_among(players)):
            self.start(self.match)

    def add_game(self, players: Sequence[Player], loser: int | None) -> None:
        for seat, player in enumerate(players):
            key = _key(player)
            before = self.by_player.pop(key, Standing("", 0, 0))
            losses = before.losses + 1 if seat == loser else before.losses
            self.by_player[key] = Standing(player.name, before.games + 1, losses, player.bot)
            if losses == self.match:
                self.match_loser = player.name
        while len(self.by_player) > _MOST_KEPT:
            oldest = next(iter(self.by_player))
            del self.by_player[oldest]
        self._rank()

    def move_score(self, old_account: str, new_account: str) -> None:
        if old_account in self.by_player:
            self.by_player[new_account] = self.by_player.pop(old_account)

    def restore(self, record: TableRecord) -> None:
        self.match = record.match
        self.match_loser = record.match_loser
        self.by_player = dict(record.scores)
        self._rank()

    def _rank(self) -> None:
        ranked = sorted(self.by_player.values(), key=lambda row: (row.losses, -row.games))
        self.standings = tuple(ranked)


def _key(player: Player) -> str:
    return player.account or player.name  # A house bot has no account.
