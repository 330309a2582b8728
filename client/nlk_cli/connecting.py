"""Connecting to a host as `nlk join` and `nlk bot` do: with the token kept on disk."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from nlk_client import Address, Client, connect
from nlk_client.connection.handshake import place_of
from nlk_client.connection.token_store import claim_ticket
from nlk_client.folders import data_folder
from nlk_net.protocol.requests import Join


@asynccontextmanager
async def connect_with_saved_token(
    address: Address, name: str, join: Join, *, bot: bool, **options: Any
) -> AsyncIterator[Client]:
    """The other options are those of `connect`."""
    host = "localhost" if address.host in ("127.0.0.1", "::1") else address.host.lower()
    identity = f"{replace(address, host=host)} {'bot' if bot else 'person'} {name}"
    with claim_ticket(data_folder() / "tokens", identity, place_of(join)) as ticket:
        async with connect(
            address, name=name, bot=bot, join=join, ticket=ticket, **options
        ) as client:
            yield client
