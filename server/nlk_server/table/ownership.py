"""Who owns a table, what its owners have chosen, and whom they have kicked or muted."""

import math
from collections.abc import Iterable, Mapping

from nlk_net.sharing import LOOPBACK
from nlk_server.table.owner_settings import OwnerSettings, settings_in
from nlk_server.table.player import Player
from nlk_server.table.records import TableRecord
from nlk_server.table.seating import Seating

KICK_SECONDS = 1800
_MOST_MARKS = 60


class Blocklist:
    """The players who are kicked or muted, even if they say `hello` again as somebody new.

    A player leaves three marks: their account, their name and their address. The account blocks
    that player. The name and the address block only players who enrol later, so that a neighbour
    who was here before is not blocked too.
    """

    __slots__ = ("_marked_at", "_seconds")

    def __init__(self, seconds: float = math.inf) -> None:
        self._seconds = seconds
        self._marked_at: dict[str, float] = {}

    def __bool__(self) -> bool:
        return bool(self._marked_at)

    def add(self, player: Player, company: Iterable[Player], now: float) -> None:
        """Block a player by their account, their name and their address.

        The address is not marked if it is this machine's, or others at the table share it.
        """
        account, name, address = _marks(player)
        self._marked_at[account] = now
        self._marked_at[name] = now
        is_shared = any(other is not player and other.source == player.source for other in company)
        if player.source != LOOPBACK and not is_shared:
            self._marked_at[address] = now
        while len(self._marked_at) > _MOST_MARKS:
            oldest = next(iter(self._marked_at))
            del self._marked_at[oldest]

    def remove(self, player: Player) -> None:
        for mark in _marks(player):
            self._marked_at.pop(mark, None)

    def blocks(self, player: Player, now: float) -> bool:
        if not self._marked_at:
            return False
        for mark in _marks(player):
            marked_at = self._marked_at.get(mark)
            if marked_at is None or now >= marked_at + self._seconds:
                continue
            if mark == player.account or marked_at <= player.enrolled_at:
                return True
        return False

    def to_record(self, offset: float) -> dict[str, float]:
        return {mark: moment + offset for mark, moment in self._marked_at.items()}

    def restore(self, record: Mapping[str, float], offset: float) -> None:
        self._marked_at = {mark: moment - offset for mark, moment in record.items()}


class Ownership:
    def __init__(self) -> None:
        self.owner: Player | None = None
        self.settings = OwnerSettings()
        self.kicked = Blocklist(KICK_SECONDS)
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
        self.kicked.restore(record.kicked, offset)
        self.muted.restore(record.muted, offset)
        self.changes = record.changes
        self.changed_by = record.changed_by

    def _rank(self, player: Player) -> tuple[bool, bool, bool]:
        """Return a key by which the best candidate for owner is the greatest.

        The host's operator ranks first, and people before bots. The owner wins a tie.
        """
        return player.operator, not player.bot, player is self.owner


def _marks(player: Player) -> tuple[str, str, str]:
    name = player.name.casefold()
    # The host calls a second "Ann" "Ann 2", and that must be the same mark.
    stem, space, suffix = name.rpartition(" ")
    if space and suffix.isdigit():
        name = stem
    return player.account, f"name {name}", f"address {player.source}"
