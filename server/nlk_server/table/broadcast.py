"""Telling everybody at a table."""

from msgspec.structs import replace

from nlk_net.protocol.framing import Message, frame
from nlk_net.protocol.replies import SeatInfo, TableInfo
from nlk_net.sharing import RateLimit
from nlk_server.table.clock import seconds_until
from nlk_server.table.player import Player, Recipient
from nlk_server.table.seating import Seat, Seating


class Broadcast:
    def __init__(self, seating: Seating) -> None:
        self._seating = seating
        self._links: list[Recipient] = []  # as of the last `announce`
        self._announced: tuple[TableInfo, tuple[float, float]] | None = None
        # A stream of visitors must not flood the players with news of itself.
        self._visitor_news = RateLimit(burst=50, per_second=2)
        self.owed = False  # a change was held back, so call `announce` again soon
        self.newcomer: Player | None = None

    def send(self, message: Message) -> None:
        data = frame(message)
        for link in self._links:
            link.send(data)

    def announce(self, info: TableInfo, timers: tuple[float, float], now: float) -> None:
        """Send `table` to everybody if it has changed, or else to a newcomer."""
        players = [player for player in self._seating.clients() if player.link]
        self._links = [player.link for player in players if player.link]
        newcomer, self.newcomer = self.newcomer, None
        changed = (info, timers) != self._announced
        same_but_visitors = self._announced and self._announced == (
            replace(info, queue=self._announced[0].queue, watchers=self._announced[0].watchers),
            timers,
        )
        self.owed = bool(changed and same_but_visitors and not self._visitor_news.spend(1, now))
        if changed and not self.owed:
            self._announced = info, timers
        else:
            players = [newcomer] if newcomer else []
        if info.ladder and not info.playing:
            # A bot would answer with a cut for this table's next secret, which it never meets.
            players = [player for player in players if not player.bot]
        starts_in, wait_ends_in = (seconds_until(moment, now) for moment in timers)
        info, unseated = replace(info, starts_in=starts_in, wait_ends_in=wait_ends_in), b""
        for player in players:
            info.seat = self._seating.seat_of(player)
            if info.seat is not None:
                player.tell(info)
            elif player.link:
                player.link.send(unseated := unseated or frame(info))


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
