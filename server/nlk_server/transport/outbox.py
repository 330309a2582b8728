"""Commit, then send. Every message that tells of a change goes out this way.

Handlers only queue bytes. `flush` runs after all the handlers that were ready: it commits what they
changed, all or nothing, and only then gives each connection one send for all that they caused.
"""

from collections.abc import Callable
from typing import Protocol


class Queued(Protocol):
    def flush(self) -> None: ...

    def discard(self) -> None: ...


class Outbox:
    """It calls `wake` when there is something to flush."""

    def __init__(self, commit: Callable[[], None], wake: Callable[[], None]) -> None:
        self._commit = commit
        self._wake = wake
        self._waiting: list[Queued] = []

    def add(self, connection: Queued) -> None:
        if not self._waiting:
            self._wake()
        self._waiting.append(connection)

    def flush(self) -> None:
        """If the commit raises, what was queued is never sent."""
        waiting, self._waiting = self._waiting, []
        try:
            self._commit()
        except BaseException:
            for connection in waiting:
                connection.discard()
            raise
        for connection in waiting:
            connection.flush()
