"""The limits on the gateway's connections, in all and from one address.

Nobody is known until their request has come, so refusing a connection could keep a seated player
out. At a limit the new connection is therefore let in, and an old one is ended: the oldest of the
address that has the most. A visitor's WebSocket is never ended for that. The limits leave room for
twice as many connections as there can be visitors, so there is nearly always another.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import trio

from nlk_client.web.admission import MAX_VISITS, MAX_VISITS_PER_ADDRESS, WITH_RESERVE
from nlk_net.sharing import LOOPBACK

# A browser opens six connections to load the page, so even a small gateway needs many.
MAX_CONNECTIONS_PER_ADDRESS = 2 * WITH_RESERVE * MAX_VISITS_PER_ADDRESS
MAX_CONNECTIONS = max(2 * WITH_RESERVE * MAX_VISITS, MAX_CONNECTIONS_PER_ADDRESS)


@dataclass(eq=False)
class Connection:
    source: str
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)  # It ends the connection.


class ConnectionLimits:
    def __init__(self) -> None:
        self._all: set[Connection] = set()
        self._by_source: Counter[str] = Counter()
        # These may be ended to make room. Each inner dictionary is a set with the oldest first.
        self._spare: dict[str, dict[Connection, None]] = {}

    def make_room(self, source: str) -> bool:
        """End a connection if one more from this source needs that. Return whether it has room."""
        if source != LOOPBACK and self._by_source[source] >= MAX_CONNECTIONS_PER_ADDRESS:
            candidates = self._spare.get(source, {})
        elif len(self._all) >= MAX_CONNECTIONS:
            candidates = max(self._spare.values(), key=len, default={})
        else:
            return True
        oldest = next(iter(candidates), None)
        if oldest is None:
            return False
        oldest.scope.cancel()
        self._forget(oldest)
        return True

    @contextmanager
    def counting(self, source: str) -> Iterator[Connection]:
        """Count a connection during the block, which is cancelled if it has to make room."""
        connection = Connection(source)
        self._all.add(connection)
        self._by_source[source] += 1
        self._spare.setdefault(source, {})[connection] = None
        try:
            with connection.scope:
                yield connection
        finally:
            self._forget(connection)

    def protect(self, connection: Connection) -> None:
        """Never end this connection to make room."""
        self._take_from_spare(connection)

    def _take_from_spare(self, connection: Connection) -> None:
        spare = self._spare.get(connection.source, {})
        if connection in spare:
            del spare[connection]
            if not spare:
                del self._spare[connection.source]

    def _forget(self, connection: Connection) -> None:
        if connection in self._all:
            self._take_from_spare(connection)
            self._all.remove(connection)
            self._by_source[connection.source] -= 1
            if self._by_source[connection.source] == 0:
                del self._by_source[connection.source]
