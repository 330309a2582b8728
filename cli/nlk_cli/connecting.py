"""Connecting to a host as `nlk join` and `nlk bot` do: with the token and the account on disk."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

import click

from nlk_client import Address, Client, Endpoint, connect
from nlk_client.connection.handshake import place_of
from nlk_client.connection.token_store import claim_ticket
from nlk_client.folders import data_folder
from nlk_client.i18n import tr
from nlk_net.io.files import FileProblem
from nlk_net.io.secret_file import load_secret
from nlk_net.protocol.requests import Join
from nlk_net.text import harmless


@asynccontextmanager
async def connect_with_saved_token(
    address: Address,
    name: str,
    join: Join,
    *,
    bot: bool,
    via: Endpoint | None = None,
    **options: Any,
) -> AsyncIterator[Client]:
    """`via` is another way to the host at `address`. The other options are those of `connect`."""
    host = "localhost" if address.host in ("127.0.0.1", "::1") else address.host.lower()
    identity = f"{replace(address, host=host)} {'bot' if bot else 'person'} {name}"
    try:
        secret = load_secret(data_folder() / "account.json")
    except FileProblem as problem:
        secret = None
        text = tr(
            "{problem} So you play as a guest, whose results are not kept.",
            problem=problem.describe(tr),
        )
        click.echo(harmless(text), err=True)
    with claim_ticket(data_folder() / "tokens", identity, place_of(join)) as ticket:
        async with connect(
            via or address,
            name=name,
            bot=bot,
            join=join,
            ticket=ticket,
            account_secret=secret,
            **options,
        ) as client:
            yield client
