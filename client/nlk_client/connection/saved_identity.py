"""Connecting as `nlk join` and `nlk bot` do: with the account and the tokens that are on disk.

A host's id and a name have one account, and one ticket for it. The client that holds that ticket's
lock plays as the account. Any client beside it is a guest, with a guest's ticket of its own, so the
two can never be mixed up at a later start.

A ticket is filed under the host's address instead if the host has no id, or if it is of format 1.
"""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, closing
from dataclasses import replace

from nlk_client.connection import token_store
from nlk_client.connection.address import Address, Endpoint
from nlk_client.connection.bridge import PageAddress
from nlk_client.connection.client import Client, open_client
from nlk_client.connection.handshake import place_of
from nlk_client.connection.sign_in import NO_CLAIM, Claim, Credentials, SignIn
from nlk_client.connection.token_store import Ticket
from nlk_client.folders import data_folder
from nlk_client.text import guests
from nlk_net.io.files import Busy, FileProblem
from nlk_net.io.secret_file import load_secret
from nlk_net.protocol.requests import Join

# A host may give another id at each reconnection, and each ticket that is held is an open file.
_MOST_HOSTS_HELD = 8
_SYSTEMS = {"linux": "Linux", "darwin": "macOS", "win32": "Windows"}


@asynccontextmanager
async def connect_with_saved_token(
    address: Address | PageAddress,
    name: str,
    join: Join,
    *,
    bot: bool,
    password: str | None,
    reconnect_seconds: float,
    via: Endpoint | None = None,
    trace: Callable[[str], object] | None = None,
    account_name: str | None = None,
    claim: Claim = NO_CLAIM,
    keeps_seat: bool = False,
) -> AsyncIterator[Client]:
    """Connect as `connect` does, but as the player that this data folder and name are.

    `via` is another way to reach the host that listens at `address`. `account_name` takes the place
    of `name` in all that is saved, so that a name can change and its account stay. With
    `keeps_seat`, a player who has a seat stays in it, whatever table `join` names.
    """
    saved_as = account_name or name
    saved = _SavedIdentity(_by_address(address, saved_as, bot=bot), saved_as, place_of(join))
    device = f"nlk, {_SYSTEMS.get(sys.platform, sys.platform)}"
    with closing(saved):
        sign_in = SignIn(
            via or address,
            name,
            bot,
            password,
            saved.credentials_for,
            trace,
            saved_as,
            claim,
            device,
        )
        opening = open_client(
            sign_in, join, reconnect_seconds, keeps_seat=keeps_seat or claim.is_made
        )
        async with opening as client:
            yield client


class _SavedIdentity:
    """The account and the tickets on disk. A ticket that it claims is held until it is closed."""

    def __init__(self, by_address: str, name: str, place: str) -> None:
        self._folder = data_folder() / "tokens"
        self._by_address = by_address
        self._name = name
        self._place = place
        self._held: dict[str, tuple[Credentials, ExitStack]] = {}  # The keys are hosts' ids.
        self._locks = ExitStack()  # It holds the locks of a claim while that is being made.

    def credentials_for(self, host_id: str) -> Credentials:
        """Return what to show a host. A reconnection gets the ticket that is held already."""
        if host_id not in self._held:
            if len(self._held) == _MOST_HOSTS_HELD:
                _, oldest_locks = self._held.pop(next(iter(self._held)))
                oldest_locks.close()
            credentials = self._claim(host_id)
            self._held[host_id] = credentials, self._locks.pop_all()
        credentials, _ = self._held[host_id]
        return credentials

    def close(self) -> None:
        self._locks.close()
        for _, locks in self._held.values():
            locks.close()

    def _claim(self, host_id: str) -> Credentials:
        if not host_id:
            ticket = self._claim_any(self._by_address)
            return Credentials(ticket, why_guest=guests.host_has_no_accounts())
        own = self._claim_by_id(f"host {host_id} {self._name.casefold()}")
        if not own.ticket.token and token_store.has_tickets(self._folder, self._by_address):
            token_store.inherit(own.ticket, self._claim_any(self._by_address))
        return own

    def _claim_by_id(self, identity: str) -> Credentials:
        try:
            claim = token_store.claim_sole_ticket(self._folder, identity)
            ticket = self._locks.enter_context(claim)
            # An older nlk beside this one locks only a ticket that is filed by address.
            is_alone = not token_store.is_in_use(self._folder, self._by_address)
        except Busy:
            ticket = self._claim_any(f"guest at {identity}")
            return Credentials(ticket, why_guest=guests.second_window(self._name))
        except FileProblem:
            # With no lock there is no telling whether another client runs beside this one.
            ticket = Ticket()
            is_alone = False
        try:
            secret = load_secret(data_folder() / "account.json")
        except FileProblem as problem:
            return Credentials(ticket, why_guest=guests.unusable_account_file(problem))
        return Credentials(ticket, secret, take_over=is_alone)

    def _claim_any(self, identity: str) -> Ticket:
        claim = token_store.claim_ticket(self._folder, identity, self._place)
        return self._locks.enter_context(claim)


def _by_address(address: Address | PageAddress, name: str, *, bot: bool) -> str:
    """Return the identity that releases filed tokens under. Changing it would lose those."""
    host = "localhost" if address.host in ("127.0.0.1", "::1") else address.host.lower()
    kind = "bot" if bot else "person"
    return f"{replace(address, host=host)} {kind} {name}"
