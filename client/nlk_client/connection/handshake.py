"""The first exchanges on a connection.

A player says `hello`, answers a challenge if they have an account, and is welcomed. A host that
remembers the player puts them back at their table. They stay there if it is the place that they
asked for, and otherwise leave it and send `join`. Fetching a list and trying a gateway's key need
no `hello`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import trio

from nlk_client.connection.account import prove
from nlk_client.connection.address import Endpoint
from nlk_client.connection.token_store import Ticket
from nlk_client.connection.wire import Wire, expecting_nlk
from nlk_client.errors import ClientError, PasswordNeeded, Unreachable, garbled
from nlk_client.state.client import name_to_join
from nlk_client.text.host_errors import OLDER_HOST, error_text
from nlk_net.protocol.errors import FATAL, Code
from nlk_net.protocol.limits import (
    MAX_LIST_FOOTPRINT,
    MAX_LISTED,
    MAX_QUEUE_FOOTPRINT,
    PROTOCOL,
    TABLES_PER_PAGE,
)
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
from nlk_net.protocol.reply_checks import footprint
from nlk_net.protocol.requests import Forward, Hello, Join, Leave, Ping, Request

# After these errors the host hangs up, but connecting again may work.
TEMPORARY = frozenset(
    {Code.HOST_STOPPING, Code.SILENT, Code.TOO_MANY_CONNECTIONS, Code.TOO_MANY_MESSAGES}
)
R = TypeVar("R", bound=Reply)
Page = TypeVar("Page", Tables, Standings, Listing)


class _TokenRefused(ClientError):
    """The host has forgotten the session that the token was for."""


def place_of(join: Join) -> str:
    """Return the text by which a ticket remembers a request, such as "play main"."""
    role = "watch" if join.watch else "play"
    return f"{role} {join.table.casefold()}"


@dataclass(frozen=True)
class Handshake:
    """Who we are, and where we want to be."""

    endpoint: Endpoint
    name: str
    bot: bool
    join: Join
    place: str  # The place that the command asked for. The player may have moved on since.
    ticket: Ticket
    password: str | None = field(repr=False)
    account_secret: bytes | None = field(repr=False)
    trace: Callable[[str], object] | None

    async def perform(self) -> tuple[Wire, list[Reply]]:
        """Return a connection that is at the table, and its messages up to the first `table`."""
        try:
            return await self._connect(self.ticket.token)
        except _TokenRefused:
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
        welcome = await self._sign_in(wire, token)
        replies: list[Reply] = []
        if welcome.table:
            replies, table = await self._until_table(wire)
            if not self._wants_to_stay(welcome, table, by_token=bool(token)):
                await wire.send(Leave())
                await _wait_for(Left, wire, self.password)
                welcome.table = None
        self.ticket.save(welcome.token, self.place)
        if not welcome.table:
            await wire.send(self.join)
            replies, _ = await self._until_table(wire)
        return [welcome, *replies]

    async def _sign_in(self, wire: Wire, token: str) -> Welcome:
        hello = Hello(PROTOCOL, self.name, self.bot, token or None, self.password, heartbeat=True)
        hello.account = bool(self.account_secret) and not token  # A token needs no other proof.
        await wire.send(hello)
        while True:
            reply = await _receive(wire, self.password)
            if isinstance(reply, Welcome):
                return reply
            if isinstance(reply, Challenge) and self.account_secret:
                await wire.send(prove(self.account_secret, self.name, reply, wire.fingerprint))

    async def _until_table(self, wire: Wire) -> tuple[list[Reply], TableInfo]:
        """Return the messages up to and including the next `table`, and that last one."""
        replies = []
        size = 0
        while size <= MAX_QUEUE_FOOTPRINT:
            reply = await _receive(wire, self.password)
            replies.append(reply)
            if isinstance(reply, TableInfo):
                return replies, reply
            size += footprint(reply)
        raise garbled("it sent a flood of messages, and no `table`")

    def _wants_to_stay(self, welcome: Welcome, table: TableInfo, *, by_token: bool) -> bool:
        """Return whether the place where the host has put us back is the one that we asked for."""
        if by_token:
            return self.ticket.place == self.place
        watching = table.seat is None and welcome.name not in table.queue
        return place_of(Join(name_to_join(table), watching)) == place_of(self.join)


@dataclass
class Forwarded:
    """A gateway's way to the host. Each connection first names the visitor whom it is for."""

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
    """Return whether a host accepts a gateway key. Raises `ClientError` if it cannot be asked."""
    wire = Wire(await endpoint.open())
    try:
        with expecting_nlk(endpoint):
            await wire.send(Forward(key, "127.0.0.1"), Ping())
            reply = await wire.receive()
    finally:
        await wire.close()
    if not isinstance(reply, Error):
        return True
    if reply.code in (Code.BAD_KEY, Code.BAD_MESSAGE):
        return False
    raise ClientError(error_text(reply))


async def fetch_pages(
    endpoint: Endpoint, request: Callable[[int], Request], kind: type[Page], password: str | None
) -> list[Page]:
    """Return every page of a list. `request` makes the request for the page at an offset."""
    pages = []
    offset = 0
    size = 0
    wire = Wire(await endpoint.open())
    try:
        while True:
            with expecting_nlk(endpoint):
                await wire.send(request(offset))
                page = await _wait_for(kind, wire, password)
            pages.append(page)
            rows = _row_count(page)
            offset += rows
            size += footprint(page)
            if max(page.total, offset) > MAX_LISTED or len(pages) > MAX_LISTED // TABLES_PER_PAGE:
                raise garbled(f"its list has over {MAX_LISTED:,} rows, or no end")
            if size > MAX_LIST_FOOTPRINT:
                raise garbled(f"its list takes over {MAX_LIST_FOOTPRINT >> 20} MiB")
            if rows == 0 or offset >= page.total:
                return pages
    except ClientError as error:
        # With no `hello` there is no revision to check. But a host that finds fault with a plain
        # request for a list does not know that request. Only the operator's has typed input.
        if error.code == Code.BAD_MESSAGE and kind is not Listing:
            raise ClientError.say(OLDER_HOST) from None
        raise
    finally:
        await wire.close()


def _row_count(page: Tables | Standings | Listing) -> int:
    match page:
        case Tables():
            return len(page.tables)
        case Standings():
            return len(page.players)
        case Listing():
            return len(page.rows)


async def _wait_for(kind: type[R], wire: Wire, password: str | None) -> R:
    """Return the next message of one kind, and drop those before it."""
    while True:
        reply = await _receive(wire, password)
        if isinstance(reply, kind):
            return reply


async def _receive(wire: Wire, password: str | None) -> Reply:
    """Return the next message, but raise `ClientError` if it refuses us or our request."""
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
        case Error(code, re=refused_request) if refused_request or code in FATAL:
            raise ClientError(error_text(reply)).with_code(code)
    return reply
