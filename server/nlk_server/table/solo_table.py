"""One player's own table against house bots.

Nobody else can find it, so nobody is ever kept waiting: it has no clock, and it deals as soon as
its player is ready. While they are away it is unattended, and so it stands still as any table does.
Hints cost nothing here, so its games are stored but count in no standings of the host.
"""

from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.protocol.replies import TableInfo
from nlk_server.settings import Settings
from nlk_server.table.clock import Clock, standard_clock
from nlk_server.table.player import Player
from nlk_server.table.records import TableRecord
from nlk_server.table.table import Table

# It is longer than any name that a `join` may have. Each table has a number after it.
SOLO_NAME = "a private table against house bots"


class SoloTable(Table):
    @property
    def last_seen(self) -> float:
        """Return when the table's player last went away."""
        return max(player.last_seen for player in self.seating.members())

    def begin(self, player: Player, match: int | None, now: float) -> None:
        """Seat the house bots and the player."""
        self.scoreboard.start(match)
        for _ in range(MIN_PLAYERS - 1):
            self.seating.add_bot("normal")
        self.join(player, watch=False, wait=False, now=now)

    def to_record(self, offset: float) -> TableRecord:
        record = super().to_record(offset)
        record.solo = True
        return record

    def _make_clock(self, settings: Settings) -> Clock:
        return standard_clock(0)

    def _prepare(self, now: float) -> bool:
        if not self.pause.is_on and any(player.ready for player in self.seating.clients()):
            # As after an owner's `start`, there is no countdown, and bots fill the free seats.
            self.countdown.stop_waiting(now, warn=False)
        return super()._prepare(now)

    def _count_loss(self, loser: Player) -> None:
        """Count nothing, so that a loss here does not follow the player to other tables."""

    def _info(self, now: float) -> TableInfo:
        info = super()._info(now)
        info.solo = True
        losses = {standing.name: standing.losses for standing in info.standings}
        for seat in info.players:
            seat.losses = losses.get(seat.name, 0)
        return info
