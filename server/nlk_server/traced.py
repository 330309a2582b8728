"""A connection that logs every frame."""

import logging
from functools import cached_property
from itertools import count

from nlk_net.protocol.tracing import Tracer
from nlk_server.connection import Connection
from nlk_server.switchboard import Shortcut, Switchboard

log = logging.getLogger(__name__)
_numbers = count(1)


class TracedConnection(Connection):
    @cached_property
    def _tracer(self) -> Tracer:
        number = next(_numbers)
        return Tracer(lambda line: log.info("#%d %s", number, line))

    def send(self, data: bytes) -> None:
        if not self.closed:
            self._tracer.from_host(data)
        super().send(data)

    async def receive_past(self, shortcut: Shortcut, switchboard: Switchboard) -> bytes:
        return await self.receive()

    async def receive(self) -> bytes:
        data = await super().receive()
        self._tracer.from_client(data)
        return data
