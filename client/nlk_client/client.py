"""A place at a host's table."""

from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from nlk_client.address import Endpoint
from nlk_client.errors import ClientError
from nlk_client.wire import Wire, expecting_nlk
from nlk_net.protocol.errors import FATAL, Code
from nlk_net.protocol.limits import PROTOCOL
from nlk_net.protocol.replies import Error, Reply, TableInfo, Tables, TableSummary
from nlk_net.protocol.requests import Hello, Join, Leave, ListTables, Request


class Client:
    """Made by `connect`. One task may receive while others send."""

    def __init__(self, wire: Wire, greeting: list[Reply]) -> None:
        self._wire = wire
        self._greeting = deque(greeting)

    async def send(self, *requests: Request) -> None:
        await self._wire.send(*requests)

    async def receive(self) -> Reply:
        """The host's next message, from `welcome` on. Raises `ClientError` when no more come."""
        reply = self._greeting.popleft() if self._greeting else await self._wire.receive()
        if isinstance(reply, Error) and reply.code in FATAL:
            raise ClientError(reply.message)
        return reply


@asynccontextmanager
async def connect(
    endpoint: Endpoint, *, name: str, bot: bool = False, join: Join | None = None
) -> AsyncIterator[Client]:
    """Say hello and join a table; leave it when the block ends. Raises `ClientError`."""
    wire = Wire(await endpoint.open())
    greeting: list[Reply] = []
    try:
        with expecting_nlk(endpoint):
            await wire.send(Hello(PROTOCOL, name, bot), join or Join())
            while not (greeting and isinstance(greeting[-1], TableInfo)):
                greeting.append(await _granted(wire))
    except BaseException:
        await wire.close()
        raise
    try:
        yield Client(wire, greeting)
    finally:
        await wire.close(Leave())


async def list_tables(endpoint: Endpoint) -> list[TableSummary]:
    wire = Wire(await endpoint.open())
    tables: list[TableSummary] = []
    try:
        while True:
            with expecting_nlk(endpoint):
                await wire.send(ListTables(len(tables)))
                while not isinstance(page := await _granted(wire), Tables):
                    pass
            tables += page.tables
            if not page.tables or len(tables) >= page.total:
                return tables
    finally:
        await wire.close()


async def _granted(wire: Wire) -> Reply:
    reply = await wire.receive()
    if isinstance(reply, Error) and reply.code == Code.TABLE_FULL:
        raise ClientError(
            "That table is full. Open another with --table NAME, or watch with `nlk join --watch`."
        )
    if isinstance(reply, Error) and (reply.re or reply.code in FATAL):
        raise ClientError(reply.message)
    return reply
