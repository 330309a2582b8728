"""The limits on connections, in all and from one address."""

import sys
from collections import Counter

from nlk_net.protocol.errors import Code, Refusal
from nlk_net.sharing import LOOPBACK
from nlk_server.settings import Limits

# Telling a refused client why takes a file descriptor for a moment.
MAX_BEING_REFUSED = 32
_OTHER_FILES = 48  # the store, the listeners, and the pipes to hard bots


class ConnectionLimits:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._by_source: Counter[str] = Counter()
        self._inside = 0

    def enter(self, source: str) -> Refusal | None:
        """Count a connection in, or say why not."""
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
        """Raises `Refusal`, and then it still counts for the old one."""
        self.leave(old)
        if refusal := self.enter(new):
            self.enter(old)
            raise refusal

    def leave(self, source: str) -> None:
        self._inside -= 1
        self._by_source[source] -= 1
        if not self._by_source[source]:
            del self._by_source[source]


def raise_file_limit(connections: int) -> int:
    """Raise this process's limit on open files. Returns how many connections it allows."""
    if sys.platform == "win32":  # it has no such limit
        return connections
    import resource

    spare = MAX_BEING_REFUSED + _OTHER_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return connections
    wanted = connections + spare
    # macOS reports no hard limit, yet refuses more than 10,240 on some versions.
    for files in (wanted, hard, 10_240):
        if soft < files <= wanted:
            try:
                resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
            except (OSError, ValueError):
                continue
            soft = files
    return min(connections, max(soft - spare, soft // 2))
