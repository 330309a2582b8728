"""Who owns a table, what its owners have chosen, and whom they have kicked or muted."""

from collections.abc import Mapping

from nlk_server.table.blocklist import Blocklist
from nlk_server.table.kick_list import KickList
from nlk_server.table.owner_settings import OwnerSettings, settings_in
from nlk_server.table.player import Player
from nlk_server.table.records import TableRecord
from nlk_server.table.seating import Seating


class Ownership:
    def __init__(self) -> None:
        self.owner: Player | None = None
        self.settings = OwnerSettings()
        self.kicks = KickList()
        self.muted = Blocklist()
        self.changes = 0  # It counts the changes to the size, the rules, the match and the bots.
        self.changed_by: str | None = None

    def count_change(self, by: Player) -> None:
        self.changes += 1
        self.changed_by = by.name

    def choose_owner(self, seating: Seating) -> None:
        """Make the seated client of the highest rank the owner, and unlock a table that has none.

        The owner stays until they lose their seat, or somebody of a higher rank sits down. If no
        person is seated, a person in the queue comes before the programs.
        """
        candidates = [seat.player for seat in seating.seats if seat.held]
        if seating.unseated and all(player.bot for player in candidates):
            candidates += seating.people()
        self.owner = max(candidates, key=self._rank, default=None)
        if self.owner is None:
            self.settings.locked = False

    def muted_names(self, seating: Seating, now: float) -> tuple[str, ...]:
        if not self.muted:
            return ()
        return tuple(player.name for player in seating.clients() if self.muted.blocks(player, now))

    def restore(self, record: TableRecord, players: Mapping[str, Player], offset: float) -> None:
        self.owner = players.get(record.owner) if record.owner else None
        self.settings = OwnerSettings(**settings_in(record))
        self.kicks.restore(record, offset)
        self.muted.restore(record.muted, offset)
        self.changes = record.changes
        self.changed_by = record.changed_by

    def _rank(self, player: Player) -> tuple[bool, bool, bool]:
        """Return a key by which the best candidate for owner is the greatest.

        The host's operator ranks first, and people before bots. The owner wins a tie.
        """
        return player.operator, not player.bot, player is self.owner
