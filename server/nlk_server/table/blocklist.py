"""How a player who was kicked or muted is recognised when they come again."""

import math
from collections.abc import Iterable, Mapping

from nlk_net.sharing import LOOPBACK
from nlk_server.table.player import Player

_MOST_MARKS = 80


class Blocklist:
    """The players who are kicked or muted, even if they say `hello` again as somebody new.

    A player leaves marks: their account, their name and their address. The account blocks that
    player. The name and the address block only players who enrol later, so that a neighbour who was
    here before is not blocked too.

    The host calls a second "Ann" "Ann 2". So a newcomer is judged by the name that they asked for,
    and both the given name and the asked one are marked.
    """

    __slots__ = ("_marked_at", "_seconds")

    def __init__(self, seconds: float = math.inf) -> None:
        self._seconds = seconds
        self._marked_at: dict[str, float] = {}

    def __bool__(self) -> bool:
        return bool(self._marked_at)

    def add(self, player: Player, company: Iterable[Player], now: float) -> list[str]:
        """Block a player, and return the marks that do so. The first is their account.

        The address is not marked if it is this machine's, or others at the table share it.
        """
        marks = _personal_marks(player)
        is_shared = any(other is not player and other.source == player.source for other in company)
        if player.source != LOOPBACK and not is_shared:
            marks.append(address_mark(player))
        self.remove_marks(marks)  # A mark that is made again counts as the newest.
        for mark in marks:
            self._marked_at[mark] = now
        while len(self._marked_at) > _MOST_MARKS:
            oldest = next(iter(self._marked_at))
            del self._marked_at[oldest]
        return marks

    def remove(self, player: Player) -> None:
        self.remove_marks([*_personal_marks(player), address_mark(player)])

    def remove_marks(self, marks: Iterable[str]) -> None:
        for mark in marks:
            self._marked_at.pop(mark, None)

    def blocks(self, player: Player, now: float) -> bool:
        if not self._marked_at:
            return False
        for mark in (player.account, _name_mark(player.asked_name), address_mark(player)):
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


def address_mark(player: Player) -> str:
    return f"address {player.source}"


def _name_mark(name: str) -> str:
    return f"name {name.casefold()}"


def _personal_marks(player: Player) -> list[str]:
    marks = [player.account, _name_mark(player.name)]
    if player.asked_name != player.name:
        marks.append(_name_mark(player.asked_name))
    return marks
