"""Messages to everybody at a table.

A message for all is encoded once, and the same bytes are queued on every link. The `table` message
is the whole state of the table, and it goes out only when that state has changed. So the table may
call `announce` as often as it likes, and need not know what is new.

A stream of visitors who come and go must not flood the players. News of nothing but the queue, the
watchers and the door therefore has a rate limit. Past it, the news is held back and sent by a later
call. Those who wait at the door get the `table` message, and no other.
"""

import math

from msgspec.structs import replace

from nlk_net.protocol.framing import Message, frame
from nlk_net.protocol.replies import Events, TableInfo
from nlk_net.sharing import RateLimit
from nlk_server.table.clock import seconds_until
from nlk_server.table.countdown import Countdown
from nlk_server.table.pause import Pause
from nlk_server.table.player import Player, Recipient
from nlk_server.table.seating import Seating

# Moves that follow one another within this time may be told together, and so much later at most.
QUICK_SECONDS = 0.05


class Broadcast:
    def __init__(self, seating: Seating, countdown: Countdown, pause: Pause) -> None:
        self.held_back = False  # There is unsent news, so `announce` must be called again soon.
        self._seating = seating
        self._countdown = countdown
        self._pause = pause
        self._links: list[Recipient] = []  # The last `announce` found these links at the table.
        self._newcomer: Player | None = None
        self._last_info: TableInfo | None = None
        self._last_timers: tuple[float, float, float] | None = None
        self._last_move_at = -math.inf
        self._visitor_news = RateLimit(burst=50, per_second=2)

    def send(self, message: Message) -> None:
        data = frame(message)
        for link in self._links:
            link.send(data)

    def send_events(self, message: Events) -> None:
        data = frame(message)
        for link in self._links:
            link.send(data)
            link.free_views += 1

    def send_move(self, message: Events, now: float) -> None:
        """Send the events of a move that does not end the game."""
        is_quick = now - self._last_move_at < QUICK_SECONDS
        self._last_move_at = now
        if not is_quick:
            self.send_events(message)
            return
        data = frame(message)
        for link in self._links:
            link.send_soon(data)
            link.free_views += 1

    def add_newcomer(self, player: Player) -> None:
        """Have the next `announce` reach this player, even if nothing has changed."""
        self._newcomer = player

    def announce(self, info: TableInfo, now: float, *, to_bots: bool = True) -> None:
        """Send `table` to everybody if it has changed, or else only to a newcomer."""
        connected = [player for player in self._seating.clients() if player.link]
        self._links = [player.link for player in connected if player.link]
        if self._accept_news(info, now):
            audience = [*connected, *self._seating.door]
        elif self._newcomer:
            audience = [self._newcomer]
        else:
            return
        self._newcomer = None
        if not to_bots:
            audience = [player for player in audience if not player.bot]
        self._send_info(info, audience, now)

    def _accept_news(self, info: TableInfo, now: float) -> bool:
        """Return whether everybody is to hear this now. If so, remember it as announced."""
        # Moments are compared, since the seconds that are left until them change all the time.
        timers = self._timers()
        last = self._last_info
        self.held_back = False
        if last is not None and timers == self._last_timers:
            if info == last:
                return False
            same_visitors = replace(
                info,
                queue=last.queue,
                watchers=last.watchers,
                awaited=last.awaited,
                at_door=last.at_door,
                speakers=last.speakers,
            )
            if same_visitors == last and not self._visitor_news.spend(1, now):
                self.held_back = True
                return False
        self._last_info = info
        self._last_timers = timers
        return True

    def _timers(self) -> tuple[float, float, float]:
        """Return when the deal comes, when the wait for the unready ends, and when a pause ends."""
        if self._pause.is_on:
            # A client that knows nothing of pauses would count the other two down.
            return math.inf, math.inf, self._pause.ends_at
        return self._countdown.starts_at, self._countdown.wait_ends_at, math.inf

    def _send_info(self, info: TableInfo, audience: list[Player], now: float) -> None:
        """A seated player is told their own seat. All others share one frame."""
        starts_at, wait_ends_at, pause_ends_at = self._timers()
        message = replace(
            info,
            starts_in=seconds_until(starts_at, now),
            wait_ends_in=seconds_until(wait_ends_at, now),
            pause_ends_in=seconds_until(pause_ends_at, now),
        )
        shared_frame = None
        for player in audience:
            message.seat = self._seating.seat_of(player)
            if message.seat is not None:
                player.tell(message)
            elif player.link:
                if shared_frame is None:
                    shared_frame = frame(message)
                player.link.send(shared_frame)
