"""The first exchanges on a connection: hello and join, or a list."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import msgspec
import trio

from nlk_client.connection.account import prove
from nlk_client.connection.address import Endpoint
from nlk_client.connection.token_store import Ticket
from nlk_client.connection.wire import Wire, expecting_nlk
from nlk_client.errors import ClientError, PasswordNeeded, Unreachable, garbled
from nlk_client.state.client import name_to_join
from nlk_client.text.host_errors import error_text
from nlk_net.protocol.errors import FATAL, Code
from nlk_net.protocol.limits import MAX_LISTED, PROTOCOL, TABLES_PER_PAGE
from nlk_net.protocol.replies import (
    Challenge,
    Error,
    Left,
    Listing,
    Reply,
    Standings,
    TableInfo,
    Tables,
    Welcome,
)
from nlk_net.protocol.requests import Forward, Hello, Join, Leave, Ping, Request

# After these errors the host hangs up, but connecting again may work.
TEMPORARY = frozenset(
    {Code.HOST_STOPPING, Code.SILENT, Code.TOO_MANY_CONNECTIONS, Code.TOO_MANY_MESSAGES}
)
Page = TypeVar("Page", Tables, Standings, Listing)


class _TokenRefused(ClientError):
    pass


def place_of(join: Join) -> str:
    return f"{'watch' if join.watch else 'play'} {join.table.casefold()}"


@dataclass(frozen=True)
class Handshake:
    """Who we are, and where we want to be."""

    endpoint: Endpoint
    name: str
    bot: bool
    join: Join
    place: str  # that the command asked for; the player may have moved on since
    ticket: Ticket
    password: str | None = field(repr=False)
    account_secret: bytes | None = field(repr=False)
    trace: Callable[[str], object] | None

    async def perform(self) -> tuple[Wire, list[Reply]]:
        """A connection that is at the table, and its messages up to the first `table`."""
        try:
            return await self._connect(self.ticket.token)
        except _TokenRefused:  # the host has forgotten us
            return await self._connect("")

    async def _connect(self, token: str) -> tuple[Wire, list[Reply]]:
        wire = Wire(await self.endpoint.open(), self.trace)
        try:
            with expecting_nlk(self.endpoint):
                return wire, await self._greet(wire, token)
        except BaseException:
            await wire.close()
            raise

    async def _greet(self, wire: Wire, token: str) -> list[Reply]:
        hello = Hello(PROTOCOL, self.name, self.bot, token or None, self.password, heartbeat=True)
        hello.account = bool(self.account_secret) and not token
        await wire.send(hello)
        while not isinstance(welcome := await _granted(wire, self.password), Welcome):
            if isinstance(welcome, Challenge) and self.account_secret:
                await wire.send(prove(self.account_secret, self.name, welcome, wire.fingerprint))
        replies = await self._until_table(wire) if welcome.table else []
        if replies and not self._is_wanted(welcome, replies[-1], by_token=bool(token)):
            await wire.send(Leave())
            while not isinstance(await _granted(wire, self.password), Left):
                pass
            welcome.table = None
        self.ticket.save(welcome.token, self.place)
        if not welcome.table:
            await wire.send(self.join)
            replies = await self._until_table(wire)
        return [welcome, *replies]

    async def _until_table(self, wire: Wire) -> list[Reply]:
        replies = [await _granted(wire, self.password)]
        while not isinstance(replies[-1], TableInfo):
            replies.append(await _granted(wire, self.password))
        return replies

    def _is_wanted(self, welcome: Welcome, table: Reply, *, by_token: bool) -> bool:
        """Whether to stay where the host has put us back."""
        assert isinstance(table, TableInfo)
        if by_token:
            return self.ticket.place == self.place
        watching = table.seat is None and welcome.name not in table.queue
        return place_of(Join(name_to_join(table), watching)) == place_of(self.join)


@dataclass
class Forwarded:
    """A gateway's way to the host, on which it counts as one of its visitors."""

    endpoint: Endpoint
    request: Forward = field(repr=False)

    def __str__(self) -> str:
        return str(self.endpoint)

    async def open(self) -> trio.abc.Stream:
        stream = await self.endpoint.open()
        try:
            await Wire(stream).send(self.request)
        except BaseException:
            await trio.aclose_forcefully(stream)
            raise
        return stream


async def accepts_key(endpoint: Endpoint, key: str) -> bool:
    """Raises `ClientError` if there is no NLK host to ask."""
    wire = Wire(await endpoint.open())
    try:
        with expecting_nlk(endpoint):
            await wire.send(Forward(key, "127.0.0.1"), Ping())
            reply = await wire.receive()
    finally:
        await wire.close()
    if isinstance(reply, Error) and reply.code not in (Code.BAD_KEY, Code.BAD_MESSAGE):
        raise ClientError(error_text(reply))
    return not isinstance(reply, Error)


async def fetch_pages(
    endpoint: Endpoint, request: Callable[[int], Request], kind: type[Page], password: str | None
) -> list[Page]:
    """The whole of a list, with no `hello`. `request` makes the one for an offset."""
    wire, offset, pages = Wire(await endpoint.open()), 0, []
    try:
        while True:
            with expecting_nlk(endpoint):
                await wire.send(request(offset))
                while not isinstance(page := await _granted(wire, password), kind):
                    pass
            pages.append(page)
            if page.total > MAX_LISTED or len(pages) > MAX_LISTED // TABLES_PER_PAGE:
                raise garbled(f"its list has over {MAX_LISTED:,} rows, or no end")
            rows = len(msgspec.structs.astuple(page)[0])
            if not rows or (offset := offset + rows) >= page.total:
                return pages
    finally:
        await wire.close()


async def _granted(wire: Wire, password: str | None) -> Reply:
    reply = await wire.receive()
    match reply:
        case Error(Code.BAD_TOKEN):
            raise _TokenRefused(reply.message)
        case Error(Code.WRONG_PASSWORD) if password is None:
            raise PasswordNeeded.say(
                "This host needs a password. Give --password or set NLK_PASSWORD."
            )
        case Error(Code.WRONG_PASSWORD):
            raise PasswordNeeded(error_text(reply)).with_code(reply.code)
        case Error(Code.TABLE_FULL):
            raise ClientError.say(
                "That table is full. Open another with --table NAME, or watch with "
                "`nlk join --watch`."
            ).with_code(reply.code)
        case Error(code) if code in TEMPORARY:
            raise Unreachable(error_text(reply)).with_code(code)
        case Error(code, _, re) if re or code in FATAL:
            raise ClientError(error_text(reply)).with_code(code)
    return reply
