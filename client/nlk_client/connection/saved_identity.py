"""Connecting as `nlk join` and `nlk bot` do: with the token and the account that are on disk."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace

from nlk_client.connection.address import Address, Endpoint
from nlk_client.connection.client import Client, connect
from nlk_client.connection.handshake import place_of
from nlk_client.connection.token_store import claim_ticket
from nlk_client.folders import data_folder
from nlk_client.i18n import tr
from nlk_net.io.files import FileProblem
from nlk_net.io.secret_file import load_secret
from nlk_net.protocol.requests import Join


@asynccontextmanager
async def connect_with_saved_token(
    address: Address,
    name: str,
    join: Join,
    *,
    bot: bool,
    warn: Callable[[str], None],
    password: str | None,
    reconnect_seconds: float,
    via: Endpoint | None = None,
    trace: Callable[[str], object] | None = None,
) -> AsyncIterator[Client]:
    """Connect as `connect` does, but resume the session that the same command last had.

    `warn` is told if the account's file cannot be used. `via` is another way to reach the host
    that listens at `address`.
    """
    secret = _account_secret(warn)
    identity = _identity(address, name, bot=bot)
    with claim_ticket(data_folder() / "tokens", identity, place_of(join)) as ticket:
        async with connect(
            via or address,
            name=name,
            bot=bot,
            join=join,
            password=password,
            reconnect_seconds=reconnect_seconds,
            ticket=ticket,
            account_secret=secret,
            trace=trace,
        ) as client:
            yield client


def _account_secret(warn: Callable[[str], None]) -> bytes | None:
    try:
        return load_secret(data_folder() / "account.json")
    except FileProblem as problem:
        reason = problem.describe(tr)
        warn(tr("{problem} So you play as a guest, whose results are not kept.", problem=reason))
        return None


def _identity(address: Address, name: str, *, bot: bool) -> str:
    """Return the text that tokens are filed under. Changing it would lose the saved tokens."""
    host = "localhost" if address.host in ("127.0.0.1", "::1") else address.host.lower()
    kind = "bot" if bot else "person"
    return f"{replace(address, host=host)} {kind} {name}"
