"""Letting visitors in: each gets one visit, and one connection to the host."""

import logging
from collections import Counter
from dataclasses import dataclass, field

import trio

from nlk_client import i18n
from nlk_client.connection.address import Endpoint
from nlk_client.connection.client import connect
from nlk_client.connection.handshake import Forwarded, place_of
from nlk_client.connection.token_store import Ticket
from nlk_client.errors import ClientError, PasswordNeeded, Unreachable, ungrouped
from nlk_client.i18n import tr
from nlk_client.session.searcher import ProcessSearcher
from nlk_client.session.session import Preferences, open_session
from nlk_client.web.cookie import Identity
from nlk_client.web.messages import Entry, Failure
from nlk_client.web.visit import Visit
from nlk_client.web.words import failure
from nlk_net.protocol.errors import Code
from nlk_net.protocol.limits import MAIN_TABLE
from nlk_net.protocol.requests import Forward, Join
from nlk_net.sharing import LOOPBACK, RateLimits, visitor_source
from nlk_net.text import BadName, clean_name, harmless

log = logging.getLogger(__name__)

MAX_VISITS = 1000
MAX_VISITS_PER_ADDRESS = 64
# With no key, all visitors share the host's count of wrong passwords. None may use it up alone.
GUESSES_WITHOUT_KEY = 5
_RECONNECT_SECONDS = 120


@dataclass(frozen=True)
class Admitted:
    visit: Visit
    address: str
    ticket: Ticket
    name: str
    password: str | None = field(repr=False)


class Gateway:
    def __init__(self, host: Endpoint, key: str | None, nursery: trio.Nursery) -> None:
        self.admitted: dict[str, Admitted] = {}  # by the visitor's secret
        self._host, self._key, self._nursery = host, key, nursery
        self._searcher = ProcessSearcher(nursery)
        self._entering: set[str] = set()
        self._by_source: Counter[str] = Counter()
        self._entries = RateLimits(burst=120, per_second=10)
        self._guesses = RateLimits(GUESSES_WITHOUT_KEY, 1 / 60)

    async def enter(self, identity: Identity, entry: Entry, address: str, site: str) -> None:
        """Start the visit or find it, and bring `identity` up to date. Raises `ClientError`."""
        source = visitor_source(address)
        too_often = source != LOOPBACK and not self._entries[source].spend(1, trio.current_time())
        if too_often or identity.secret in self._entering:
            raise Unreachable.say("You sent too many messages.").with_code(Code.TOO_MANY_MESSAGES)
        try:
            name = clean_name(identity.name if entry.name is None else entry.name, tr)
            join = Join(clean_name(entry.table or MAIN_TABLE, tr), entry.watch, wait=True)
        except BadName as error:
            raise ClientError(str(error)) from None
        if identity.host != str(self._host):
            identity.host, identity.token, identity.password = str(self._host), "", None

        old = now = self.admitted.get(identity.secret)
        # From a new address it connects anew, so that the host can judge that address.
        if not (now and (now.name, now.address) == (name, address)):
            token = old.ticket.token if old else identity.token
            same_name = name == (old.name if old else identity.name)
            password = harmless(entry.password) if entry.password else identity.password
            ticket = Ticket()
            ticket.save(token if same_name else "", place_of(join))
            preferences = Preferences(
                name=name, join=join, pace=entry.settings.pace, at_gateway=True
            )
            self._entering.add(identity.secret)
            try:
                now = await self._nursery.start(
                    self._run, identity.secret, preferences, entry, ticket, password, address, site
                )
            finally:
                self._entering.remove(identity.secret)
            if old:
                old.visit.stop() if same_name else old.visit.leave()
        assert now
        now.visit.speak(i18n.current_language())
        if entry.table or entry.watch:
            now.visit.go_to(join)
        identity.name, identity.token, identity.password = name, now.ticket.token, now.password

    async def _run(
        self,
        secret: str,
        preferences: Preferences,
        entry: Entry,
        ticket: Ticket,
        password: str | None,
        address: str,
        site: str,
        *,
        task_status: trio.TaskStatus[Admitted],
    ) -> None:
        source, admitted = visitor_source(address), None
        self._check_limits(source, guessing=entry.password is not None)
        self._by_source[source] += 1
        try:
            with ungrouped(), trio.CancelScope() as keeping_seat:
                async with (
                    connect(
                        Forwarded(self._host, Forward(self._key, address))
                        if self._key
                        else self._host,
                        name=preferences.name,
                        join=preferences.join,
                        password=password,
                        reconnect_seconds=_RECONNECT_SECONDS,
                        ticket=ticket,
                        account_secret=bytes.fromhex(secret),
                    ) as client,
                    open_session(
                        client, preferences, self._searcher, i18n.current_translator()
                    ) as session,
                ):
                    self._guesses[source].left += entry.password is not None and not self._key
                    visit = Visit(session, entry.settings, site)
                    admitted = Admitted(visit, address, ticket, preferences.name, password)
                    self.admitted[secret] = admitted
                    task_status.started(admitted)
                    if not await visit.run():
                        keeping_seat.cancel()
                        await trio.lowlevel.checkpoint()
            visit.end(Failure("", retry=keeping_seat.cancel_called))
        except Exception as error:
            if not admitted:
                raise
            if not isinstance(error, ClientError):  # our bug, which costs only this visit
                log.exception("A visit failed.")
            known = error if isinstance(error, ClientError) else Unreachable()
            admitted.visit.end(failure(known))
        finally:
            self._by_source -= Counter([source])
            if admitted and self.admitted.get(secret) is admitted:
                del self.admitted[secret]

    def _check_limits(self, source: str, *, guessing: bool) -> None:
        full = source != LOOPBACK and self._by_source[source] >= MAX_VISITS_PER_ADDRESS
        if full or self._by_source.total() >= MAX_VISITS:
            error = Unreachable.say("The host has too many connections. Try again later.")
            raise error.with_code(Code.TOO_MANY_CONNECTIONS)
        if guessing and not self._key and not self._guesses[source].spend(1, trio.current_time()):
            text = tr("Too many wrong passwords. Wait a minute.")
            raise PasswordNeeded(text).with_code(Code.TOO_MANY_GUESSES)
