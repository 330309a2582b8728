"""The table for one game of the ladder.

The ladder chooses its players, so it has no owner, and nobody else can sit down. It is made for
bots, so its clock is short and it hardly waits for anybody. It deals once, and then the ladder
takes its players back.
"""

from collections.abc import Mapping

from nlk_net.game import Move
from nlk_net.protocol.errors import Code, Refusal
from nlk_server.settings import Settings
from nlk_server.table.clock import Clock, even_clock
from nlk_server.table.deal import Deal
from nlk_server.table.player import Player, Status
from nlk_server.table.records import TableRecord
from nlk_server.table.seating import Seat
from nlk_server.table.table import Table


class LadderTable(Table):
    grace_seconds = 1
    timeouts_to_doze = 1
    # The host has had to move for the clients in these seats, who were too slow or were away.
    timed_out: frozenset[int] = frozenset()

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
        record.timed_out = self.timed_out
        return record

    def restore(
        self,
        record: TableRecord,
        players: Mapping[str, Player],
        moves: Mapping[str, list[Move]],
        now: float,
        offset: float,
    ) -> None:
        super().restore(record, players, moves, now, offset)
        self.timed_out = record.timed_out

    def _play_for(self, seat: Seat, deal: Deal, now: float) -> None:
        # A client who is there and awake has done no wrong: the operator is closing the table.
        missed = seat.player.level is None and (seat.dozing or not seat.attended)
        if missed and deal.game.to_move not in self.timed_out:
            self.timed_out |= {deal.game.to_move}
            self._journal.tables[self.name] = None
        super()._play_for(seat, deal, now)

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
