"""A way to a host that shows every frame."""

from collections.abc import Callable
from dataclasses import dataclass

import trio

from nlk_client.connection.address import Endpoint
from nlk_net.protocol.tracing import Tracer


@dataclass(frozen=True)
class Traced:
    endpoint: Endpoint
    show: Callable[[str], object]

    def __str__(self) -> str:
        return str(self.endpoint)

    async def open(self) -> trio.abc.Stream:
        return _TracedStream(await self.endpoint.open(), Tracer(self.show))


@dataclass
class _TracedStream(trio.abc.Stream):
    stream: trio.abc.Stream
    tracer: Tracer

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        self.tracer.from_client(bytes(data))
        await self.stream.send_all(data)

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        data = bytes(await self.stream.receive_some(max_bytes))
        self.tracer.from_host(data)
        return data

    async def wait_send_all_might_not_block(self) -> None:
        await self.stream.wait_send_all_might_not_block()

    async def aclose(self) -> None:
        await self.stream.aclose()
