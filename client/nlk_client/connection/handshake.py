"""The first exchanges on a connection.

A player signs in, and is welcomed. A host that remembers the player puts them back at their table.
They stay there if it is the place that they asked for, and otherwise leave it and send `join`.
Fetching a list or a game of the ladder, and trying a gateway's key, need no signing in.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

import trio
from msgspec.structs import replace

from nlk_client.connection.address import Endpoint
from nlk_client.connection.answers import no_password, receive_answer, wait_for
from nlk_client.connection.sign_in import Admission, SignIn
from nlk_client.connection.wire import Wire, expecting_nlk
from nlk_client.errors import ClientError, LinkNeeded, PasswordNeeded, garbled
from nlk_client.state.client import place_to_join
from nlk_client.text.host_errors import NO_PRIVATE_TABLES, OLDER_HOST, error_text
from nlk_net.game.shuffle import digest
from nlk_net.protocol.errors import Code
from nlk_net.protocol.limits import (
    MAX_LIST_FOOTPRINT,
    MAX_LISTED,
    MAX_QUEUE_FOOTPRINT,
    PRIVATE_TABLES_SINCE,
    TABLES_PER_PAGE,
)
from nlk_net.protocol.replies import (
    Error,
    Left,
    Listing,
    Reply,
    Standings,
    StoredGame,
    TableInfo,
    Tables,
    Welcome,
)
from nlk_net.protocol.reply_checks import footprint
from nlk_net.protocol.requests import Forward, GetGame, Join, Leave, Ping, Request

Page = TypeVar("Page", Tables, Standings, Listing)
Fetched = TypeVar("Fetched")


def place_of(join: Join) -> str:
    """Return the text by which a ticket remembers a request, such as "play main"."""
    if join.solo:
        return "solo"
    role = "watch" if join.watch else "play"
    if join.key:
        return f"{role} private {digest(join.key)[:16]}"
    return f"{role} {join.table.casefold()}"


@dataclass(frozen=True)
class Handshake:
    """Who we are, and where we want to be."""

    sign_in: SignIn
    join: Join
    place: str  # The command asked for this place. The player may have moved on since.
    keeps_seat: bool = False  # A player who has a seat stays in it, whatever place was asked for.

    async def perform(self, if_unseated: ClientError | None = None) -> tuple[Wire, list[Reply]]:
        """Return a connection that is at the table, and its messages up to the first `table`.

        Given `if_unseated`, it joins no table: a player who has no seat waiting gets that error.
        """
        admission = await self.sign_in.perform()
        try:
            with expecting_nlk(self.sign_in.endpoint):
                return admission.wire, await self._go_to_table(admission, if_unseated)
        except BaseException:
            await admission.wire.close()
            raise

    async def _go_to_table(
        self, admission: Admission, if_unseated: ClientError | None
    ) -> list[Reply]:
        wire, welcome = admission.wire, admission.welcome
        ticket = self.sign_in.ticket
        by_token = welcome.token == ticket.token
        # The token is saved at once, since the host may have replaced the one that we had.
        ticket.origin = admission.origin
        ticket.save(welcome.token, ticket.place if by_token else "")
        replies: list[Reply] = []
        if welcome.table:
            replies, table = await self._until_table(wire)
            if if_unseated:
                if _is_watching(welcome, table):
                    raise if_unseated
            elif not self._wants_to_stay(welcome, table):
                await wire.send(Leave())
                await wait_for(Left, wire)
                welcome.table = None
        elif if_unseated:
            raise if_unseated
        ticket.save(welcome.token, self.place)
        if not welcome.table:
            if self.join.key and welcome.revision < PRIVATE_TABLES_SINCE:
                raise ClientError.say(NO_PRIVATE_TABLES)  # It would seat us at a public one.
            await wire.send(self.join)
            replies, _ = await self._until_table(wire)
        return [welcome, *replies]

    async def _until_table(self, wire: Wire) -> tuple[list[Reply], TableInfo]:
        """Return the messages up to and including the next `table`, and that last one."""
        replies = []
        size = 0
        while size <= MAX_QUEUE_FOOTPRINT:
            reply = await receive_answer(wire)
            replies.append(reply)
            if isinstance(reply, TableInfo):
                return replies, reply
            size += footprint(reply)
        raise garbled("it sent a flood of messages, and no `table`")

    def _wants_to_stay(self, welcome: Welcome, table: TableInfo) -> bool:
        """Return whether the place where the host has put us back is the one that we asked for."""
        if self.keeps_seat and table.seat is not None and not self.join.watch:
            return True
        if self.sign_in.ticket.place == self.place:
            return True
        here = replace(place_to_join(table), watch=_is_watching(welcome, table), solo=table.solo)
        return place_of(here) == place_of(self.join)


def _is_watching(welcome: Welcome, table: TableInfo) -> bool:
    return table.seat is None and welcome.name not in (*table.queue, *table.at_door)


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
    # A full host refuses the ping. The gateway must still start, for the sake of seated players.
    if not isinstance(reply, Error) or reply.re == "ping":
        return True
    if reply.code in (Code.BAD_KEY, Code.BAD_MESSAGE):
        return False
    raise ClientError(error_text(reply))


async def fetch_pages(
    endpoint: Endpoint, request: Callable[[int], Request], kind: type[Page], password: str | None
) -> list[Page]:
    """Return every page of a list. `request` makes the request for the page at an offset."""

    async def fetch(offered: str | None) -> list[Page]:
        def with_password(offset: int) -> Request:
            plain = request(offset)
            return plain if offered is None else replace(plain, password=offered)

        return await _fetch_pages(endpoint, with_password, kind)

    return await _offering_if_asked(password, fetch)


async def fetch_ladder_game(endpoint: Endpoint, game: str, password: str | None) -> StoredGame:
    """Return the game with this id. Raises `ClientError`."""

    async def fetch(offered: str | None) -> StoredGame:
        wire = Wire(await endpoint.open())
        try:
            with expecting_nlk(endpoint):
                await wire.send(GetGame(game, password=offered))
                return await wait_for(StoredGame, wire)
        except ClientError as error:
            if error.code == Code.BAD_MESSAGE:
                raise ClientError.say(
                    "The host gives no game with that id. `nlk standings HOST --ladder` lists "
                    "the latest ones."
                ) from None
            raise
        finally:
            await wire.close()

    return await _offering_if_asked(password, fetch)


async def _offering_if_asked(
    password: str | None, fetch: Callable[[str | None], Awaitable[Fetched]]
) -> Fetched:
    """Fetch with no password, and send it only after the host has asked for one."""
    try:
        return await fetch(None)
    except PasswordNeeded as error:
        if password is None and isinstance(error, LinkNeeded):
            raise
        if password is None:
            raise no_password() from None
    return await fetch(password)


async def _fetch_pages(
    endpoint: Endpoint, request: Callable[[int], Request], kind: type[Page]
) -> list[Page]:
    pages = []
    offset = 0
    size = 0
    wire = Wire(await endpoint.open())
    try:
        while True:
            with expecting_nlk(endpoint):
                await wire.send(request(offset))
                page = await wait_for(kind, wire)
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
