"""The limits on connections, in all and from one address.

A player who has a seat must be able to return to a host that has filled up meanwhile. But the host
learns who is connecting only when they sign in. So past each limit lies a reserve of the same size.
A connection in the reserve has a few seconds to sign in as a seated player, and is otherwise told
that there is no room. A connection past the reserve is told at once.
"""

from collections import Counter

from nlk_net.protocol.errors import Code, Refusal
from nlk_net.sharing import LOOPBACK
from nlk_server.settings import Limits

# Telling a refused client why takes a file descriptor for a moment.
MAX_BEING_REFUSED = 32
RESERVE_SECONDS = 3


class ConnectionLimits:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._by_source: Counter[str] = Counter()
        self._inside = 0

    def refusal_of_newcomer(self, source: str) -> Refusal | None:
        """Return the refusal for one more connection from this source, if it is past a limit."""
        return self._refusal(source, self._limits.connections, self._limits.per_address)

    def enter(self, source: str) -> Refusal | None:
        """Count a new connection. If even the reserve is full, return the refusal instead."""
        limits = self._limits
        in_all = min(limits.connections_with_reserve, limits.sockets)
        refusal = self._refusal(source, in_all, 2 * limits.per_address)
        if refusal is None:
            self._inside += 1
            self._by_source[source] += 1
        return refusal

    def _refusal(self, source: str, in_all: int, per_address: int) -> Refusal | None:
        if self._inside >= in_all:
            limit = f"This host has its limit of {self._limits.connections} connections."
        elif source != LOOPBACK and self._by_source[source] >= per_address:
            limit = f"Your address has its limit of {self._limits.per_address} connections."
        else:
            return None
        return Refusal(Code.TOO_MANY_CONNECTIONS, f"{limit} Try again later.")

    def move(self, old: str, new: str) -> Refusal | None:
        """Count a connection for a new address, and return `refusal_of_newcomer` there.

        If even the reserve is full, raise `Refusal` and leave the connection at the old address.
        """
        self.leave(old)
        no_room = self.refusal_of_newcomer(new)
        if refusal := self.enter(new):
            self.enter(old)
            raise refusal
        return no_room

    def leave(self, source: str) -> None:
        self._inside -= 1
        self._by_source[source] -= 1
        if not self._by_source[source]:
            del self._by_source[source]
