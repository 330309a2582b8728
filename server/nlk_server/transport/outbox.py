"""Commit, then send. Every message that tells of a change goes out this way.

Handlers only queue bytes. `flush` runs after all the handlers that were ready: it commits what they
changed, in one transaction, and only then gives each connection one send for all that they caused.
"""

from collections.abc import Callable
from typing import Protocol

import trio


class Queued(Protocol):
    def flush(self) -> None: ...

    def discard(self) -> None: ...


class Outbox:
    def __init__(self, commit: Callable[[], None]) -> None:
        self._commit = commit
        self._waiting: list[Queued] = []
        self._sleeper = trio.lowlevel.ParkingLot()

    def add(self, connection: Queued) -> None:
        if not self._waiting:
            self.wake()
        self._waiting.append(connection)

    def wake(self) -> None:
        """Have changes committed even if nobody is to hear of them."""
        self._sleeper.unpark()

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

    async def wait(self) -> None:
        """Until there may be something to flush."""
        if self._waiting:
            await trio.lowlevel.checkpoint()
        else:
            await self._sleeper.park()
