"""The table for games that are planned and refereed outside the host, as in the lab's contests.

It deals only when it is given a setup, and its referee can end a game with a forfeit.
"""

from msgspec.structs import replace

from nlk_net.game.events import Ended
from nlk_server.settings import Settings
from nlk_server.table.clock import Clock, even_clock
from nlk_server.table.deal import DealSetup
from nlk_server.table.table import Table


class PlannedTable(Table):
    _planned: DealSetup | None = None

    def commit_to(self, secret: str) -> None:
        """From now on, announce the commitment to this secret for the coming game."""
        self.deals.secret = secret

    def start_game(self, setup: DealSetup, now: float) -> None:
        """Deal this game to the seated players, whose names must be those of the setup."""
        self._planned = setup
        for seat in self.seating.seats:
            seat.player.ready = True  # Nobody can take their `ready` back any more.
        self.advance(now)

    def forfeit(self, seat: int, now: float) -> None:
        """End the running game at once, with this seat as its loser."""
        deal = self.deal
        assert deal
        ended = Ended("forfeit", seat, deal.setup.secret, deal.next_commitment)
        deal.game.outcome = ended
        deal.events.append(ended)
        # The number of the open prompt must not come again, and a throw-in has one for each seat.
        deal.turns_used += len(self.seating.seats)
        self.broadcast.send_events(deal.report([ended], None))
        self._finish(deal, ended)
        self.advance(now)

    def _make_clock(self, settings: Settings) -> Clock:
        return even_clock(settings.turn_seconds)

    def _prepare(self, now: float) -> bool:
        everybody_is_ready = super()._prepare(now)
        return everybody_is_ready and self._planned is not None

    def _next_setup(self) -> DealSetup:
        """Return the planned setup, and put the seats in its order."""
        setup = self._planned
        assert setup
        self._planned = None
        self.seating.seats.sort(key=lambda seat: setup.names.index(seat.player.name))
        return replace(setup, turns_used=self.deals.turns_used)
