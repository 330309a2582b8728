"""The requests that need no signing in: lists, a game of the ladder, and trying a gateway's key."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from msgspec.structs import replace

from nlk_client.connection.address import Endpoint
from nlk_client.connection.answers import no_password, wait_for
from nlk_client.connection.wire import Wire, expecting_nlk
from nlk_client.errors import ClientError, LinkNeeded, PasswordNeeded, garbled
from nlk_client.text.host_errors import OLDER_HOST, error_text
from nlk_net.protocol.errors import Code
from nlk_net.protocol.limits import (
    MAX_LIST_FOOTPRINT,
    MAX_LISTED,
    TABLES_PER_PAGE,
)
from nlk_net.protocol.replies import (
    Error,
    Listing,
    Standings,
    StoredGame,
    Tables,
)
from nlk_net.protocol.reply_checks import footprint
from nlk_net.protocol.requests import Forward, GetGame, Ping, Request

Page = TypeVar("Page", Tables, Standings, Listing)
Fetched = TypeVar("Fetched")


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
