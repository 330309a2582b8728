"""The gateway lets visitors in. Each gets one visit, with one connection to the host.

The page enters at every load and after every lost connection. The secret in its cookie finds the
visit that is running, so the host sees nothing of a reload. A new visit starts only if there is
none, or if the visitor comes from another address, or with another name, another key or a claim to
an account.
"""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import trio

from nlk_client import i18n
from nlk_client.connection.address import Endpoint
from nlk_client.connection.client import open_client
from nlk_client.connection.handshake import Forwarded, place_of
from nlk_client.connection.sign_in import Claim, Credentials, SignIn
from nlk_client.connection.token_store import Ticket
from nlk_client.errors import ClientError, PasswordNeeded, Unreachable, ungrouped
from nlk_client.i18n import tr
from nlk_client.model.controls import Command
from nlk_client.session.alarms import AlarmInRounds, Rounds
from nlk_client.session.config import Preferences, Reach, SessionConfig
from nlk_client.session.session import Session, open_session
from nlk_client.text.links import read_keys
from nlk_client.web.admission import Admission, too_often
from nlk_client.web.bridge import Bridges
from nlk_client.web.cookie import Identity
from nlk_client.web.health import HostCheck
from nlk_client.web.messages import Entry, Failure, PageSettings
from nlk_client.web.searches import Searches, VisitorSearcher
from nlk_client.web.shares import Share, Shares, wait_for_share
from nlk_client.web.visit import Link, Visit
from nlk_client.web.words import InAGame, failure
from nlk_net.protocol.errors import Code
from nlk_net.protocol.limits import MAIN_TABLE
from nlk_net.protocol.requests import Forward, Join
from nlk_net.sharing import RateLimits, visitor_source
from nlk_net.text import clean_name, harmless

log = logging.getLogger(__name__)

# With no key, all visitors share the host's count of wrong passwords. None may use it up alone.
GUESSES_WITHOUT_KEY = 5
# Three players who do not look at their phones then delay the fourth's first move by under 15 s.
FORCED_MOVE_SECONDS = 2.7
_RECONNECT_SECONDS = 120


@dataclass(frozen=True, kw_only=True)
class Caller:
    """Who has asked to come in, as far as their request shows."""

    address: str  # It is their IP address.
    page: str  # The page's address for their friends is this, unless a tunnel is open.
    tunnel_page: str = ""
    device: str = ""


class _Offer(NamedTuple):
    """What a visitor shows the host to be let in. At most one of the two is set."""

    key: str = ""
    password: str | None = None


@dataclass(frozen=True, kw_only=True)
class _Arrival:
    """All that is needed to start a visit."""

    secret: str = field(repr=False)
    name: str
    join: Join
    offer: _Offer = field(repr=False)
    claim: Claim
    typed_password: bool  # The visitor has just typed it, so it may be a guess.
    ticket: Ticket
    settings: PageSettings
    caller: Caller

    @property
    def source(self) -> str:
        return visitor_source(self.caller.address)


@dataclass(frozen=True)
class Admitted:
    """A visit that is running, and what it was let in with."""

    visit: Visit
    share: Share
    caller: Caller
    ticket: Ticket
    name: str
    offer: _Offer = field(repr=False)


class Gateway:
    def __init__(self, host: Endpoint, key: str | None, nursery: trio.Nursery) -> None:
        self.admitted: dict[str, Admitted] = {}  # The keys are the visitors' secrets.
        self.host_check = HostCheck(host)
        self.shares = Shares()
        self.bridges = Bridges(host, key, self.shares)
        self._host = host
        self._key = key
        self._nursery = nursery
        self._searches = Searches(nursery)
        self.rounds = Rounds()
        nursery.start_soon(self.rounds.run)
        self._entering: set[str] = set()  # These secrets' visits are being started.
        self._admission = Admission()
        self._guesses = RateLimits(GUESSES_WITHOUT_KEY, 1 / 60)

    async def enter(self, identity: Identity, entry: Entry, caller: Caller) -> None:
        """Find the visit or start it, and bring `identity` up to date.

        Raises `ClientError` if the visitor cannot come in.
        """
        source = visitor_source(caller.address)
        self._admission.count_entry(identity.secret, source, returning=bool(identity.token))
        if identity.secret in self._entering:
            raise too_often()
        try:
            name = clean_name(identity.name if entry.name is None else entry.name, tr)
            table = clean_name(entry.table or MAIN_TABLE, tr)
            keys = read_keys(entry.fragment, private=entry.private)
        except ValueError as error:
            raise ClientError(str(error)) from None
        solo = entry.solo or entry.action != ""
        join = Join(table, entry.watch and not solo, wait=True, solo=solo, key=keys.table)
        if identity.host != str(self._host):
            # One host must never be sent another's token or password.
            identity.host = str(self._host)
            identity.password = None
            identity.key = ""
            if not identity.origin.host:  # A token with its host's id is safe at any address.
                identity.token = ""

        admitted = self.admitted.get(identity.secret)
        if admitted and admitted.name != name and not entry.abandon:
            _refuse_if_in_game(admitted)
        claim = _claim_in(entry)
        if (
            admitted is None
            or admitted.name != name
            # From a new address the visitor connects anew, so that the host can judge that address.
            or admitted.caller.address != caller.address
            or keys.host not in ("", admitted.offer.key)
            or claim.is_made
        ):
            first_offer, *other_offers = _offers(entry, keys.host, identity)
            arrival = _Arrival(
                secret=identity.secret,
                name=name,
                join=join,
                offer=first_offer,
                claim=claim,
                typed_password=entry.password is not None,
                ticket=_ticket_to_resume(name, join, identity, admitted),
                settings=entry.settings,
                caller=caller,
            )
            admitted = await self._start_with_any_offer(arrival, other_offers, admitted)

        admitted.visit.speak(i18n.current_language())
        command = Command(entry.action, entry.argument) if entry.action else None
        admitted.visit.follow(Link(join, bool(entry.table or entry.watch or solo), command))
        identity.name = name
        identity.token = admitted.ticket.token
        identity.origin = admitted.ticket.origin
        identity.key, identity.password = admitted.offer

    def follow_tunnel(self, before: str, now: str) -> None:
        """Follow a tunnel's death or its new address. Either is empty if there is no tunnel."""
        for admitted in self.admitted.values():
            session = admitted.visit.session
            if before and before != now and admitted.caller.page == before:
                # Their page can never come back, and they can get their seat only if they are away.
                admitted.visit.stop()
            else:
                session.set_reach(replace(session.reach, page=now or admitted.caller.page))

    async def _start_with_any_offer(
        self, arrival: _Arrival, other_offers: list[_Offer], replacing: Admitted | None
    ) -> Admitted:
        for next_offer in other_offers:
            with suppress(PasswordNeeded):
                return await self._start_visit(arrival, replacing=replacing)
            arrival = replace(arrival, offer=next_offer)
        return await self._start_visit(arrival, replacing=replacing)

    async def _start_visit(self, arrival: _Arrival, *, replacing: Admitted | None) -> Admitted:
        """Start a visit. The one that it replaces ends only once the host has let this one in."""
        self._entering.add(arrival.secret)
        try:
            admitted: Admitted = await self._nursery.start(self._run_visit, arrival)
        finally:
            self._entering.remove(arrival.secret)
        if replacing and replacing.name == arrival.name:
            replacing.visit.stop()  # The new visit has taken over its seat.
        elif replacing:
            replacing.visit.leave()
        return admitted

    async def _run_visit(self, arrival: _Arrival, task_status: trio.TaskStatus[Admitted]) -> None:
        """Run a visit to its end.

        A failure before the host has let the visitor in is raised. The page shows a later one.
        """
        source = arrival.source
        if_unseated = self._check_room(arrival)
        # With a key, the host counts each visitor's wrong passwords itself.
        counts_as_guess = arrival.typed_password and not self._key
        if counts_as_guess:
            self._count_guess(source)
        share = self.shares.of_new_visit(source)
        share.use()
        admitted = None
        try:
            with (
                self._admission.counting_visit(source),
                ungrouped(),
                trio.CancelScope() as keeping_seat,
            ):
                async with self._open_session(arrival, if_unseated) as session:
                    if counts_as_guess:
                        self._guesses[source].left += 1  # The password was right.
                    visit = Visit(session, arrival.settings.language)
                    admitted = Admitted(
                        visit,
                        share,
                        arrival.caller,
                        arrival.ticket,
                        arrival.name,
                        arrival.offer,
                    )
                    self.admitted[arrival.secret] = admitted
                    task_status.started(admitted)
                    chose_to_leave = await visit.run()
                    if not chose_to_leave:
                        # A cancelled session says no goodbye, so the host keeps the seat.
                        keeping_seat.cancel()
                        await trio.lowlevel.checkpoint()
            visit.end(Failure("", retry=keeping_seat.cancel_called))
        except Exception as error:
            if admitted is None:
                raise
            admitted.visit.end(_explain(error))
        finally:
            if admitted and self.admitted.get(arrival.secret) is admitted:
                del self.admitted[arrival.secret]

    @asynccontextmanager
    async def _open_session(
        self, arrival: _Arrival, if_unseated: ClientError | None
    ) -> AsyncIterator[Session]:
        host = self._host
        if self._key:
            host = Forwarded(self._host, Forward(self._key, arrival.caller.address))
        config = SessionConfig(
            reach=Reach(
                page=arrival.caller.tunnel_page or arrival.caller.page, key=arrival.offer.key
            ),
            scores_at_host=True,
            throttle=wait_for_share,
            forced_move_seconds=FORCED_MOVE_SECONDS,
        )
        preferences = Preferences(
            name=arrival.name,
            join=arrival.join,
            pace=arrival.settings.pace,
            bell=arrival.settings.bell,
            aids=arrival.settings.aids,
            drill=arrival.settings.drill,
            lessons=arrival.settings.lessons,
            lessons_given=arrival.settings.lessons_given,
        )
        credentials = Credentials(arrival.ticket, bytes.fromhex(arrival.secret))
        password = arrival.offer.key or arrival.offer.password
        sign_in = SignIn(host, arrival.name, False, password, lambda _: credentials, None)
        sign_in.claim = arrival.claim
        sign_in.device = arrival.caller.device
        searcher = VisitorSearcher(self._searches, arrival.source)
        translator = i18n.current_translator()
        alarm = AlarmInRounds(self.rounds)
        async with (
            open_client(
                sign_in, arrival.join, _RECONNECT_SECONDS, if_unseated, keeps_seat=True
            ) as client,
            open_session(client, preferences, config, searcher, translator, alarm) as session,
        ):
            yield session

    def _check_room(self, arrival: _Arrival) -> ClientError | None:
        """Raise `ClientError` if there is no room for the visitor.

        If there is room only for a seated player, return the error for one who has no seat.
        """
        replacing = arrival.secret in self.admitted
        refusal = None if replacing else self._admission.refusal_of_newcomer(arrival.source)
        if refusal and not arrival.ticket.token:
            raise refusal
        self._admission.check_reserve(arrival.source, replacing=replacing)
        return refusal

    def _count_guess(self, source: str) -> None:
        if not self._guesses[source].spend(1, trio.current_time()):
            text = tr("Too many wrong passwords. Wait a minute.")
            raise PasswordNeeded(text).with_code(Code.TOO_MANY_GUESSES)


def _claim_in(entry: Entry) -> Claim:
    has_typed_name = entry.name is not None
    return Claim(has_typed_name and entry.claim == "", harmless(entry.code), entry.claim == "ask")


def _offers(entry: Entry, link_key: str, identity: Identity) -> list[_Offer]:
    """Return what may let the visitor in, the likeliest first.

    They may have opened an older link than the one that they last came in by.
    """
    if entry.password:
        return [_Offer(password=harmless(entry.password))]
    remembered = _Offer(identity.key, identity.password)
    if link_key in ("", identity.key):
        return [remembered]
    if remembered == _Offer():
        return [_Offer(link_key)]
    return [_Offer(link_key), remembered]


def _refuse_if_in_game(admitted: Admitted) -> None:
    if admitted.visit.model.may_still_lose:
        raise InAGame.say(
            "You are in a game as {name}. Under another name you leave it, and a bot finishes it.",
            name=admitted.visit.model.state.name,
        )


def _ticket_to_resume(
    name: str, join: Join, identity: Identity, running: Admitted | None
) -> Ticket:
    """Return the ticket of the visitor's seat, which is blank if they come under a new name."""
    ticket = Ticket()
    # A running visit's token may be newer than the cookie's.
    if running and running.name == name:
        ticket.origin = running.ticket.origin
        ticket.save(running.ticket.token, place_of(join))
    elif running is None and identity.name == name:
        ticket.origin = identity.origin
        ticket.save(identity.token, place_of(join))
    return ticket


def _explain(error: Exception) -> Failure:
    """Return what to tell a visitor whose visit has ended with an exception."""
    if isinstance(error, ClientError):
        return failure(error)
    # The bug is ours. It costs only this visit, and the page comes back by itself.
    log.error("A visit failed.", exc_info=error)
    return failure(Unreachable())
