"""The limits on connections, in all and from one address."""

from collections import Counter

from nlk_net.protocol.errors import Code, Refusal
from nlk_net.sharing import LOOPBACK
from nlk_server.settings import Limits

# Telling a refused client why takes a file descriptor for a moment.
MAX_BEING_REFUSED = 32


class ConnectionLimits:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._by_source: Counter[str] = Counter()
        self._inside = 0

    def enter(self, source: str) -> Refusal | None:
        """Count a new connection. If there is no room for it, return the refusal instead."""
        if self._inside >= self._limits.connections:
            limit = f"This host has its limit of {self._limits.connections} connections."
        elif source != LOOPBACK and self._by_source[source] >= self._limits.per_address:
            limit = f"Your address has its limit of {self._limits.per_address} connections."
        else:
            self._inside += 1
            self._by_source[source] += 1
            return None
        return Refusal(Code.TOO_MANY_CONNECTIONS, f"{limit} Try again later.")

    def move(self, old: str, new: str) -> None:
        """Count a connection for a new address, or raise `Refusal` and leave it at the old one."""
        self.leave(old)
        if refusal := self.enter(new):
            self.enter(old)
            raise refusal

    def leave(self, source: str) -> None:
        self._inside -= 1
        self._by_source[source] -= 1
        if not self._by_source[source]:
            del self._by_source[source]
