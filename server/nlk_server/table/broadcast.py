"""Telling everybody at a table."""

from nlk_net.protocol.framing import Message, frame
from nlk_net.protocol.replies import SeatInfo, TableInfo
from nlk_server.table.clock import seconds_until
from nlk_server.table.player import Player
from nlk_server.table.seating import Seat, Seating


class Broadcast:
    def __init__(self, seating: Seating) -> None:
        self._seating = seating
        self._announced: tuple[TableInfo, float] | None = None
        self.newcomer: Player | None = None

    def send(self, message: Message) -> None:
        data = frame(message)
        for player in self._seating.clients():
            if player.link:
                player.link.send(data)

    def announce(self, info: TableInfo, starts_at: float, now: float) -> None:
        """Send `table` to everybody if it has changed, or else to a newcomer."""
        changed = (info, starts_at) != self._announced
        newcomer, self.newcomer = self.newcomer, None
        info.starts_in = seconds_until(starts_at, now)
        unseated = b""
        for player in self._seating.clients() if changed else [newcomer] if newcomer else []:
            info.seat = self._seating.seat_of(player)
            if info.seat is not None:
                player.tell(info)
            elif player.link:
                player.link.send(unseated := unseated or frame(info))
        info.seat = info.starts_in = None
        self._announced = info, starts_at


def seat_info(seat: Seat) -> SeatInfo:
    player = seat.player
    return SeatInfo(
        name=player.name,
        bot=player.bot,
        connected=seat.attended or player.level is not None,
        ready=seat.ready,
        losses=player.losses,
        level=player.level,
        dozing=seat.seen_dozing,
    )
