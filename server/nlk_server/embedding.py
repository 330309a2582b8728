"""The host as a part of another program. The lab imports nothing else of `nlk_server`.

There are two ways in. `running_host` is a whole host, for a client that is to be tried against the
real thing. `PlannedGames` is one table with no sockets, tasks or store, whose caller chooses the
deals, keeps the time and decides which requests get through.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from nlk_net.game import Rules
from nlk_net.protocol.limits import MAIN_TABLE
from nlk_net.protocol.requests import Request
from nlk_net.sharing import LOOPBACK
from nlk_server.lobby.intake import take_request
from nlk_server.lobby.link import Link
from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import Settings
from nlk_server.table.deal import Deal, DealSetup
from nlk_server.table.planned_table import PlannedTable

if TYPE_CHECKING:
    import trio

__all__ = ["Deal", "DealSetup", "Link", "PlannedGames", "Settings", "running_host"]

# The lobby's clock moves on by this much before each game, which refills the links' rate limits.
_SECONDS_PER_GAME = 20


@asynccontextmanager
async def running_host(
    settings: Settings,
) -> AsyncIterator[Callable[[], Awaitable["trio.abc.Stream"]]]:
    """Run a host with no store and no open port, and yield a function that connects to it."""
    # This imports trio, which is slow, and the workers that play contests never need it.
    from nlk_server.host import InProcess, open_host

    async with open_host(settings) as host:
        yield InProcess(host).open


class PlannedGames:
    """The table `main` of a real lobby, which deals the games that it is given.

    Prompts say that a move may take `move_seconds`, but the lobby's clock stands still during a
    game, so the caller has to enforce that. Only one thread at a time may call the methods.
    """

    def __init__(self, players: int, rules: Rules, move_seconds: float) -> None:
        # With a seed, the table tells its clients that their cuts do not count.
        settings = Settings(players=players, rules=rules, turn_seconds=move_seconds, seed="")
        self._now = 0.0
        self._lobby = Lobby(settings)
        self._table = self._lobby.tables.open(
            PlannedTable, MAIN_TABLE, players, rules, LOOPBACK, self._now
        )
        self._lobby.open(self._now)

    def receive(self, link: Link, body: bytes, serve: Callable[[Request], None]) -> None:
        """Decode a client's frame as any host does, and give the request to `serve`.

        That function may refuse it by raising `Refusal`, or pass it or another on to `self.serve`.
        The client is told of a frame that is bad or refused.
        """
        take_request(link, body, self._now, lambda _link, request, _now: serve(request))

    def serve(self, link: Link, request: Request) -> None:
        """Serve a request as any host does. Raises `Refusal`."""
        self._lobby.serve(link, request, self._now)

    def is_ready(self, link: Link) -> bool:
        """Return whether this client has joined the table and is ready for the next game."""
        player = link.player
        return player is not None and player.table is not None and player.ready

    def commit_to(self, secret: str) -> None:
        """Have the table announce the commitment to the coming game's secret."""
        self._table.commit_to(secret)

    def start_game(self, setup: DealSetup) -> Deal:
        """Deal a game, and return it. A client for each of its names must have joined."""
        self._now += _SECONDS_PER_GAME
        self._table.start_game(setup, self._now)
        self._lobby.journal.clear()  # No store empties it here.
        assert self._table.deal
        return self._table.deal

    def forfeit(self, seat: int) -> None:
        """End the running game at once, with this seat as its loser."""
        self._table.forfeit(seat, self._now)
