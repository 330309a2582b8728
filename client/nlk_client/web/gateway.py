"""The gateway lets visitors in. Each gets one visit, with one connection to the host.

The page enters at every load and after every lost connection. The secret in its cookie finds the
visit that is running, so the host sees nothing of a reload. A new visit starts only if there is
none, or if the visitor comes with another name or from another address.
"""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import trio

from nlk_client import i18n
from nlk_client.connection.address import Endpoint
from nlk_client.connection.client import open_client
from nlk_client.connection.handshake import Forwarded, place_of
from nlk_client.connection.sign_in import Credentials, SignIn
from nlk_client.connection.token_store import Ticket
from nlk_client.errors import ClientError, PasswordNeeded, Unreachable, ungrouped
from nlk_client.i18n import tr
from nlk_client.model.controls import Command
from nlk_client.session.alarms import AlarmInRounds, Rounds
from nlk_client.session.config import Preferences, SessionConfig
from nlk_client.session.session import Session, open_session
from nlk_client.web.admission import Admission, too_often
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
from nlk_net.text import BadName, clean_name, harmless

log = logging.getLogger(__name__)

# With no key, all visitors share the host's count of wrong passwords. None may use it up alone.
GUESSES_WITHOUT_KEY = 5
# Three players who do not look at their phones then delay the fourth's first move by under 15 s.
FORCED_MOVE_SECONDS = 3
_RECONNECT_SECONDS = 120


@dataclass(frozen=True, kw_only=True)
class _Arrival:
    """All that is needed to start a visit."""

    secret: str = field(repr=False)
    name: str
    join: Join
    password: str | None = field(repr=False)
    typed_password: bool  # The visitor has just typed it, so it may be a guess.
    ticket: Ticket
    settings: PageSettings
    address: str
    site: str

    @property
    def source(self) -> str:
        return visitor_source(self.address)


@dataclass(frozen=True)
class Admitted:
    """A visit that is running, and what it was let in with."""

    visit: Visit
    share: Share
    address: str
    ticket: Ticket
    name: str
    password: str | None = field(repr=False)


class Gateway:
    def __init__(self, host: Endpoint, key: str | None, nursery: trio.Nursery) -> None:
        self.admitted: dict[str, Admitted] = {}  # The keys are the visitors' secrets.
        self.host_check = HostCheck(host)
        self.shares = Shares()
        self._host = host
        self._key = key
        self._nursery = nursery
        self._searches = Searches(nursery)
        self.rounds = Rounds()
        nursery.start_soon(self.rounds.run)
        self._entering: set[str] = set()  # These secrets' visits are being started.
        self._admission = Admission()
        self._guesses = RateLimits(GUESSES_WITHOUT_KEY, 1 / 60)

    async def enter(self, identity: Identity, entry: Entry, address: str, site: str) -> None:
        """Find the visit or start it, and bring `identity` up to date.

        `address` is the visitor's IP address, and `site` is the page's address for their friends.
        Raises `ClientError` if the visitor cannot come in.
        """
        source = visitor_source(address)
        self._admission.count_entry(identity.secret, source, returning=bool(identity.token))
        if identity.secret in self._entering:
            raise too_often()
        try:
            name = clean_name(identity.name if entry.name is None else entry.name, tr)
            table = clean_name(entry.table or MAIN_TABLE, tr)
        except BadName as error:
            raise ClientError(str(error)) from None
        solo = entry.solo or entry.action != ""
        join = Join(table, entry.watch and not solo, wait=True, solo=solo)
        if identity.host != str(self._host):
            # One host must never be sent another's token or password.
            identity.host = str(self._host)
            identity.password = None
            if not identity.origin.host:  # A token with its host's id is safe at any address.
                identity.token = ""

        admitted = self.admitted.get(identity.secret)
        if admitted and admitted.name != name and not entry.abandon:
            _refuse_if_in_game(admitted)
        # From a new address the visitor connects anew, so that the host can judge that address.
        if admitted is None or admitted.name != name or admitted.address != address:
            arrival = _Arrival(
                secret=identity.secret,
                name=name,
                join=join,
                password=harmless(entry.password) if entry.password else identity.password,
                typed_password=entry.password is not None,
                ticket=_ticket_to_resume(name, join, identity, admitted),
                settings=entry.settings,
                address=address,
                site=site,
            )
            admitted = await self._start_visit(arrival, replacing=admitted)

        admitted.visit.speak(i18n.current_language())
        command = Command(entry.action, entry.argument) if entry.action else None
        admitted.visit.follow(Link(join, bool(entry.table or entry.watch or solo), command))
        identity.name = name
        identity.token = admitted.ticket.token
        identity.origin = admitted.ticket.origin
        identity.password = admitted.password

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
                        arrival.address,
                        arrival.ticket,
                        arrival.name,
                        arrival.password,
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
            host = Forwarded(self._host, Forward(self._key, arrival.address))
        config = SessionConfig(
            web_address=arrival.site,
            throttle=wait_for_share,
            forced_move_seconds=FORCED_MOVE_SECONDS,
        )
        preferences = Preferences(
            name=arrival.name,
            join=arrival.join,
            pace=arrival.settings.pace,
            bell=arrival.settings.bell,
            lessons=arrival.settings.lessons,
            lessons_given=arrival.settings.lessons_given,
        )
        credentials = Credentials(arrival.ticket, bytes.fromhex(arrival.secret))
        sign_in = SignIn(host, arrival.name, False, arrival.password, lambda _: credentials, None)
        searcher = VisitorSearcher(self._searches, arrival.source)
        translator = i18n.current_translator()
        alarm = AlarmInRounds(self.rounds)
        async with (
            open_client(sign_in, arrival.join, _RECONNECT_SECONDS, if_unseated) as client,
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
