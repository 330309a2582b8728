"""Who owns a table, and whom its owners have kicked or muted."""

import math
from collections.abc import Iterable

from nlk_net.sharing import LOOPBACK
from nlk_server.table.player import Player
from nlk_server.table.seating import Seating

KICK_SECONDS = 1800
_MOST_MARKS = 60


class Blocklist:
    """It knows a player again, and also a new one who comes under their name or address."""

    __slots__ = ("_seconds", "since")

    def __init__(self, seconds: float = math.inf) -> None:
        self._seconds = seconds
        self.since: dict[str, float] = {}  # by mark

    def add(self, player: Player, others: Iterable[Player], now: float) -> None:
        account, name, address = _marks(player)
        self.since |= {account: now, name: now}
        if player.source not in {LOOPBACK, *(p.source for p in others if p is not player)}:
            self.since[address] = now
        self.since = dict(list(self.since.items())[-_MOST_MARKS:])

    def remove(self, player: Player) -> None:
        for mark in _marks(player):
            self.since.pop(mark, None)

    def holds(self, player: Player, now: float) -> bool:
        return any(
            now < since + self._seconds and (mark == player.account or since <= player.enrolled_at)
            for mark in (_marks(player) if self.since else ())
            if (since := self.since.get(mark)) is not None
        )


class Ownership:
    def __init__(self) -> None:
        self.owner: Player | None = None
        self.locked = False
        self.no_hints = False
        self.kicked = Blocklist(KICK_SECONDS)
        self.muted = Blocklist()
        self.changes = 0  # of size, rules, match or bots
        self.changed_by: str | None = None

    def pass_on(self, seating: Seating) -> None:
        """The owner stays until they lose their seat, or one of a higher rank sits down."""
        seated = [seat.player for seat in seating.seats if seat.held]
        self.owner = min(
            seated, key=lambda p: (not p.operator, p.bot, p is not self.owner), default=None
        )
        self.locked &= self.owner is not None


def _marks(player: Player) -> tuple[str, str, str]:
    name = player.name.casefold()
    name = name.rpartition(" ")[0] if name.rpartition(" ")[2].isdigit() and " " in name else name
    return player.account, f"name {name}", f"address {player.source}"
