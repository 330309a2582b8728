"""A network that fails on demand."""

from contextlib import suppress

import trio
from trio.testing import memory_stream_pair

from nlk_client.errors import Unreachable
from nlk_server.host import InProcess


class Network:
    """An endpoint whose links can die silently, and whose host can be swapped."""

    def __init__(self, nursery, host):
        self.nursery, self.host = nursery, host
        self.down = False
        self.era = 0
        self.attempts = []

    def cut(self):
        self.down = True
        self.era += 1

    async def open(self):
        self.attempts.append(trio.current_time())
        if self.down:
            raise Unreachable("down")
        near, far = memory_stream_pair()
        self.nursery.start_soon(self.relay, far, await InProcess(self.host).open(), self.era)
        return near

    async def relay(self, far, host, era):
        async def pump(source, sink):
            with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
                async for data in source:
                    if era == self.era:
                        await sink.send_all(data)
                if era == self.era:
                    await sink.send_eof()

        async with host, trio.open_nursery() as nursery:
            nursery.start_soon(pump, far, host)
            nursery.start_soon(pump, host, far)
