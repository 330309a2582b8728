"""Moving from one table to another, and back if the other refuses the player."""

from collections.abc import Callable

from msgspec.structs import replace

from nlk_client.session.session import Session
from nlk_client.state.client import place_to_join
from nlk_net.protocol.requests import Join, Leave


class Mover:
    def __init__(self, session: Session, request: Callable[..., None]) -> None:
        self._session = session
        self._request = request
        self._came_from: Join | None = None
        self._on_arrival: Callable[[], None] | None = None

    @property
    def friends_table(self) -> Join:
        """Return the table that the player came for. A `join` for a table of their own keeps it."""
        table = self._session.state.table
        if table is None or table.solo:
            asked = self._session.client.join
            return Join(asked.table, key=asked.key)
        return place_to_join(table)

    def is_at(self, place: Join) -> bool:
        state = self._session.state
        assert state.table
        if place.solo or state.table.solo:
            return place.solo == state.table.solo
        return _same_table(place, place_to_join(state.table)) and place.watch == state.watching

    def join(self, wanted: Join, then: Callable[[], None] | None = None) -> None:
        """Move to another table, or between playing and watching. Call `then` once there."""
        table = self._session.state.table
        assert table
        if self.is_at(wanted):
            if then:
                then()
            return
        # A table closes behind its last client, so the way back must be able to make it again.
        here = replace(
            self.friends_table,
            watch=self._session.state.watching,
            players=table.size,
            rules=table.rules,
            wait=True,
            match=table.match,
            solo=table.solo,
        )
        if _same_table(wanted, here) and not (wanted.solo or here.solo):
            wanted = replace(here, watch=wanted.watch)
        self._came_from, self._on_arrival = here, then
        self._request(Leave(), replace(wanted, wait=True))

    def arrived(self) -> None:
        then = self._on_arrival
        self._came_from = self._on_arrival = None
        if then:
            then()

    def go_back(self) -> None:
        """Return to the last table, since the host has refused the new one."""
        if self._came_from:
            self._request(self._came_from)
        self._came_from = self._on_arrival = None


def _same_table(one: Join, other: Join) -> bool:
    if one.key or other.key:
        return one.key == other.key
    return one.table == other.table
