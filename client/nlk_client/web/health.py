"""Whether the gateway can reach its host, which `/health` tells a monitor.

Anybody may ask, as often as they like. So one ping answers all who ask at about the same time, and
a flood of questions costs the host nothing.
"""

import math

import trio

from nlk_client.connection.address import Endpoint
from nlk_client.connection.wire import Wire
from nlk_client.errors import ClientError
from nlk_net.protocol.replies import Pong
from nlk_net.protocol.requests import Ping

PING_SECONDS = 3
FRESH_SECONDS = 1  # The result of a ping is used for this long.


class HostCheck:
    def __init__(self, host: Endpoint) -> None:
        self._host = host
        self._pinging = trio.Lock()
        self._answered = False
        self._checked_at = -math.inf

    async def host_answers(self) -> bool:
        asked_at = trio.current_time()
        async with self._pinging:
            if self._checked_at < asked_at - FRESH_SECONDS:
                self._answered = await self._ping()
                self._checked_at = trio.current_time()
        return self._answered

    async def _ping(self) -> bool:
        """Ping over a new connection, since that is what a new visitor would need."""
        with trio.move_on_after(PING_SECONDS):
            try:
                wire = Wire(await self._host.open())
                try:
                    await wire.send(Ping())
                    return isinstance(await wire.receive(), Pong)
                finally:
                    await wire.close()
            except ClientError:
                return False
        return False
