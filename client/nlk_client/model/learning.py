"""The tutorial in front of a visitor's own table, while their friends play at another."""

from collections.abc import Callable
from enum import Enum, auto

import trio

from nlk_client.coach.board import Stop
from nlk_client.i18n import later
from nlk_client.model.coaching import CoachBoard
from nlk_client.model.tutorial import teach
from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.protocol.replies import Tables
from nlk_net.protocol.requests import Join, ListTables, Request

_SECONDS_BETWEEN_LOOKS = 3


class WayOn(Enum):
    FRIENDS = auto()
    BOTS = auto()


class Learning:
    """One run through the tutorial. It keeps an eye on the friends' table without joining it."""

    def __init__(self, board: CoachBoard, friends_table: Join) -> None:
        self.board = board
        self.friends_are_ready = False
        self.friends_can_deal = False  # They are enough for a game without the learner.
        self._friends_table = friends_table

    async def run(self, name: str, first_step: int, send: Callable[[Request], None]) -> WayOn:
        """Return where the learner wants to go. Skipping the rest leads to the friends."""
        ways_on = {
            WayOn.FRIENDS: later("Join your friends"),
            WayOn.BOTS: later("Play against bots"),
        }
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_asking, send)
            try:
                chosen = await teach(self.board, name, list(ways_on.values()), first_step)
                way_on = list(ways_on)[chosen]
            except Stop:
                way_on = WayOn.FRIENDS
            nursery.cancel_scope.cancel()
        return way_on

    def see(self, listed: Tables) -> None:
        """Take the host's answer to the question about the friends' table."""
        ready = [table for table in listed.tables if table.ready and not table.playing]
        self.friends_are_ready = bool(ready)
        self.friends_can_deal = any(len(each.names) >= (each.size or MIN_PLAYERS) for each in ready)

    async def _keep_asking(self, send: Callable[[Request], None]) -> None:
        while True:
            send(ListTables(table=self._friends_table.table, key=self._friends_table.key))
            await trio.sleep(_SECONDS_BETWEEN_LOOKS)
