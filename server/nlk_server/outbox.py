"""The one way out of the host.

Handlers only queue bytes. `flush` runs after all the handlers that were ready, so a connection
gets one send for everything that they caused.
"""

from typing import Protocol

import trio


class Flushable(Protocol):
    def flush(self) -> None: ...


class Outbox:
    def __init__(self) -> None:
        self._waiting: list[Flushable] = []
        self._sleeper = trio.lowlevel.ParkingLot()

    def add(self, connection: Flushable) -> None:
        if not self._waiting:
            self._sleeper.unpark()
        self._waiting.append(connection)

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        for connection in waiting:
            connection.flush()

    async def run(self) -> None:
        while True:
            self.flush()
            await self._sleeper.park()
