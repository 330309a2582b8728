"""The table for one game of the ladder.

The ladder chooses its players, so it has no owner, and nobody else can sit down. It is made for
bots, so its clock is short and it hardly waits for anybody. It deals once, and then the ladder
takes its players back.
"""

from nlk_net.protocol.errors import Code, Refusal
from nlk_server.settings import Settings
from nlk_server.table.clock import Clock, even_clock
from nlk_server.table.player import Player, Status
from nlk_server.table.records import TableRecord
from nlk_server.table.table import Table


class LadderTable(Table):
    grace_seconds = 1
    timeouts_to_doze = 1

    @property
    def is_over(self) -> bool:
        """Return whether the table's one game has been played."""
        return self.deals.last is not None and self.deal is None

    def begin(self, players: list[Player], watchers: list[Player], now: float) -> None:
        """Seat these players, fill the other seats with house bots, and deal."""
        for player in players:
            self.seating.place(player, Status.QUEUED)
            self._note_arrival(player, now)
        for watcher in watchers:
            self.seating.place(watcher, Status.WATCHING)
            self._note_arrival(watcher, now)
        self.seating.settle()
        self.seating.go_on_without_the_unready()
        self.advance(now)

    def to_record(self, offset: float) -> TableRecord:
        record = super().to_record(offset)
        record.ladder = True
        return record

    def _admit(self, player: Player, *, watch: bool, wait: bool) -> None:
        if not watch and not self.seating.seat_left_by(player):
            raise Refusal(Code.TABLE_FULL, "That is a game of the ladder. Join the table `ladder`.")
        super()._admit(player, watch=watch, wait=wait)

    def _make_clock(self, settings: Settings) -> Clock:
        return even_clock(settings.ladder_seconds)

    def _prepare(self, now: float) -> bool:
        if self.is_over:
            self._announce(now)
            return False
        return super()._prepare(now)

    def _announce(self, now: float) -> None:
        """Announce the table as the ladder's, and choose no owner."""
        info = self._info(now)
        info.ladder = True
        # Outside the game, a bot would answer with a cut for this table's next secret, which is
        # not the secret of its own next game.
        self.broadcast.announce(info, now, to_bots=info.playing)
