"""A real host on loopback, and a bare client for it."""

from contextlib import asynccontextmanager

import msgpack
import trio

from nlk_client import Address
from nlk_net.io.listeners import listening
from nlk_server.host import open_host
from nlk_server.settings import Settings
from tests.support.processes import TIMEOUT
from tests.support.rig import frame


@asynccontextmanager
async def serving(**settings):
    with listening("127.0.0.1", 0) as listeners, trio.fail_after(TIMEOUT):
        async with open_host(Settings(**{"seed": "tests", **settings}), listeners):
            yield Address("127.0.0.1", listeners[0].getsockname()[1])


class Peer:
    def __init__(self, stream):
        self.stream = stream
        self.buffer = b""

    async def say(self, kind, /, **fields):
        await self.stream.send_all(frame({"type": kind, **fields}))

    async def sit(self, name, **join):
        await self.say("hello", protocol=1, name=name)
        await self.say("join", **join)
        return await self.until("table")

    async def hear(self):
        """The next message, or None once the host has hung up."""
        while len(self.buffer) < 4 + int.from_bytes(self.buffer[:4], "big"):
            if not (data := await self.stream.receive_some()):
                return None
            self.buffer += data
        end = 4 + int.from_bytes(self.buffer[:4], "big")
        body, self.buffer = self.buffer[4:end], self.buffer[end:]
        return msgpack.unpackb(body)

    async def until(self, kind):
        while (message := await self.hear())["type"] != kind:
            pass
        return message

    async def play_game(self):
        await self.say("ready")
        while True:
            message = await self.hear()
            if message["type"] == "turn":
                await self.say("move", turn=message["turn"], move=message["legal"][0])
            if message["type"] == "events" and message["events"][-1]["type"] == "ended":
                return message["events"][-1]


@asynccontextmanager
async def peer(endpoint):
    async with await endpoint.open() as stream:
        yield Peer(stream)
