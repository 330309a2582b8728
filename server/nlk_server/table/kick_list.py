"""Who was kicked from a table, by whom, and who must wait at its door because of that.

A kick bars the player's address too, unless others share it. A shared address cannot be barred, yet
the player could come back from it under another name. So while the kick lasts, a newcomer from that
address waits at the door until the owner lets them in.
"""

import math

from msgspec.structs import replace

from nlk_net.protocol.replies import Kicked
from nlk_server.table.blocklist import Blocklist, address_mark
from nlk_server.table.player import Player
from nlk_server.table.records import KickRecord, TableRecord
from nlk_server.table.seating import Seating

KICK_SECONDS = 1800
_MOST_KICKS = 20
_MOST_KNOWN = 60  # The limit keeps a table's record small.


class KickList:
    __slots__ = ("_kicks", "barred")

    def __init__(self) -> None:
        self.barred = Blocklist(KICK_SECONDS)
        self._kicks: list[KickRecord] = []  # The latest comes last.

    def __bool__(self) -> bool:
        return bool(self._kicks)

    @property
    def next_end(self) -> float:
        return self._kicks[0].at + KICK_SECONDS if self._kicks else math.inf

    def add(self, player: Player, by: str | None, seating: Seating, now: float) -> None:
        """Note a kick by this owner, or with None by the host's operator."""
        marks = self.barred.add(player, [*seating.clients(), *seating.door], now)
        kick = KickRecord(player.name, by, now, marks)
        if address_mark(player) not in marks:
            kick.shared_address = player.source
            kick.known = _accounts_beside(player, seating)
        self._kicks.append(kick)
        del self._kicks[:-_MOST_KICKS]

    def expire(self, now: float) -> None:
        while self.next_end <= now:
            del self._kicks[0]

    def named(self, name: str) -> list[KickRecord]:
        return [kick for kick in self._kicks if kick.name.casefold() == name.casefold()]

    def undo(self, kick: KickRecord) -> None:
        self._kicks.remove(kick)
        still_needed = {mark for other in self._kicks for mark in other.marks}
        self.barred.remove_marks(set(kick.marks) - still_needed)
        self.vouch_for(kick.marks[0])

    def vouch_for(self, account: str) -> None:
        """Have no kick so far stop this account's player at the door again."""
        for kick in self._kicks:
            if kick.shared_address is not None and account not in kick.known:
                kick.known = [account, *kick.known][:_MOST_KNOWN]

    def stops_at_door(self, player: Player, owner: Player | None, now: float) -> bool:
        """Return whether this player has to ask this owner before they come in."""
        if owner is None or player.operator:
            return False
        for kick in self._kicks:
            if kick.shared_address != player.source or player.account in kick.known:
                continue
            # A program that has only inherited the table would never answer.
            can_answer = not owner.bot or owner.name == kick.by
            if can_answer and now < kick.at + KICK_SECONDS:
                return True
        return False

    def entries(self) -> tuple[Kicked, ...]:
        return tuple(Kicked(kick.name, kick.by) for kick in self._kicks)

    def to_records(self, offset: float) -> list[KickRecord]:
        return [replace(kick, at=kick.at + offset) for kick in self._kicks]

    def restore(self, record: TableRecord, offset: float) -> None:
        self.barred.restore(record.kicked, offset)
        self._kicks = [replace(kick, at=kick.at - offset) for kick in record.kicks]


def _accounts_beside(player: Player, seating: Seating) -> list[str]:
    """Return the accounts of the others at the table, with those at the player's address first."""
    others = [seat.player for seat in seating.seats if seat.player.level is None]
    others += [*seating.unseated, *seating.absent]
    others.sort(key=lambda other: other.source != player.source)
    return [other.account for other in others if other is not player][:_MOST_KNOWN]
