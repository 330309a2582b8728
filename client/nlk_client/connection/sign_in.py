"""Telling a host who we are, and nothing that it has no right to.

Whoever answers at an address may not be the host that we met there last time. So the first frame
holds no secret, and only asks for a challenge. That names the host by its id, and says whether it
needs a password. Only then do we choose the ticket, and answer with the signature of the account,
the token, and the password if it was asked for. The token is sealed, so a peer that only claims the
id cannot read it. The host decides who we are, and the account comes first.

A host whose challenge has no `sealing` takes a token only in the clear, in the `hello` of another
connection, and lets it override any account. There we decide ourselves whether the token may go,
by the `Origin` that was saved with it. A host with no accounts sends `welcome` in place of a
challenge, and has no id, so it can be known only by its address.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from nlk_client.connection.account import account_label, prove
from nlk_client.connection.address import Endpoint
from nlk_client.connection.answers import no_password, receive_answer, wait_for
from nlk_client.connection.token_store import NO_ACCOUNT, Origin, Ticket
from nlk_client.connection.wire import Wire, expecting_nlk
from nlk_client.errors import ClientError, LinkNeeded, PasswordNeeded
from nlk_client.i18n import Phrase
from nlk_client.text import guests
from nlk_client.text.host_errors import OLDER_HOST
from nlk_net.protocol.errors import Code
from nlk_net.protocol.limits import PROTOCOL
from nlk_net.protocol.replies import Challenge, Welcome
from nlk_net.protocol.requests import Hello, Prove
from nlk_net.protocol.sealing import seal


@dataclass(frozen=True)
class Credentials:
    """What a client has to show at one host."""

    ticket: Ticket
    account_secret: bytes | None = field(default=None, repr=False)
    # No client beside this one uses the account, so a connection that still has it is an old one.
    take_over: bool = True
    why_guest: Phrase | None = None  # A guest is told why there is no secret.


@dataclass(frozen=True)
class Claim:
    """What a device does if an account that it does not belong to has the name that it asks for."""

    check: bool = False  # It is refused, if that account may well be its player's.
    code: str = field(default="", repr=False)
    ask_operator: bool = False

    @property
    def is_made(self) -> bool:
        return bool(self.code or self.ask_operator)


NO_CLAIM = Claim()  # The device gets the name with a number after it.


class Admission(NamedTuple):
    """A connection that the host has welcomed, and what to save with its token."""

    wire: Wire
    welcome: Welcome
    origin: Origin


@dataclass
class SignIn:
    """It signs one client in, at its start and after each lost link.

    `credentials_for` is given the host's id, which is empty if the host has none.
    """

    endpoint: Endpoint
    name: str
    bot: bool
    password: str | None = field(repr=False)
    credentials_for: Callable[[str], Credentials]
    trace: Callable[[str], object] | None
    account_name: str | None = None  # The account follows from this name, or else from `name`.
    claim: Claim = NO_CLAIM  # It counts only until the host has let the client in.
    device: str = ""  # The player sees this in the list of their devices.
    # The ticket belongs to the latest host.
    ticket: Ticket = field(default_factory=Ticket, init=False)
    # The notice says why the player's games may not count for their account, and what to do.
    guest_notice: Phrase | None = field(default=None, init=False)
    _host_id: str | None = field(default=None, init=False)

    @property
    def _name_for_key(self) -> str:
        return self.account_name or self.name

    async def perform(self) -> Admission:
        """Sign in on a new connection. Raises `ClientError` if the host does not let us in."""
        attempt = _Attempt(self)
        admission = None
        try:
            admission = await self._perform(attempt)
        except PasswordNeeded as error:
            if self.password is None and not isinstance(error, LinkNeeded):
                raise no_password() from None
            raise
        finally:
            for wire in attempt.wires:
                if admission is None or wire is not admission.wire:
                    await wire.close()
        return admission

    async def _perform(self, attempt: "_Attempt") -> Admission:
        wire, answer = await attempt.ask_for_challenge()
        host_id = answer.host if isinstance(answer, Challenge) else ""
        own = self.credentials_for(host_id)
        reconnecting = host_id == self._host_id
        was_guest = own.ticket.origin.account == NO_ACCOUNT
        if reconnecting and was_guest:
            # A guest stays who they are, or a lost link would cost them their seat.
            own = replace(own, account_secret=None, why_guest=self.guest_notice)
        elif reconnecting:
            own = replace(own, take_over=False)  # The player may have moved to another machine.

        if self.claim.is_made and not (isinstance(answer, Challenge) and answer.sealing):
            raise ClientError.say(OLDER_HOST)
        if self.claim.is_made and own.why_guest:
            raise ClientError(str(own.why_guest))

        if isinstance(answer, Welcome):
            admission = await self._at_host_without_id(attempt, wire, answer, own)
        elif answer.sealing:
            admission = await self._with_sealed_token(attempt, wire, answer, own)
        else:
            admission = await self._with_plain_token(attempt, wire, answer, own, reconnecting)

        if reconnecting and not was_guest and admission.origin.account == NO_ACCOUNT:
            error = ClientError.say("You have joined again from somewhere else.")
            raise error.with_code(Code.REPLACED)
        self._host_id = host_id
        self.claim = NO_CLAIM
        self.ticket = own.ticket
        self.guest_notice = self._why_guest(own, admission)
        return admission

    async def _with_sealed_token(
        self, attempt: "_Attempt", wire: Wire, challenge: Challenge, own: Credentials
    ) -> Admission:
        account = self._account(own, challenge.host)
        proof = Prove(fingerprint=wire.fingerprint)
        if own.account_secret:
            proof = prove(own.account_secret, self._name_for_key, challenge, wire.fingerprint)
            proof.take_over = own.take_over
            proof.device = self.device
            proof.check_name = self.claim.check
            proof.device_code = self.claim.code
            proof.ask_operator = self.claim.ask_operator
        if challenge.needs_password:
            proof.password = self.password
        if own.ticket.token and own.ticket.origin.may_be(challenge.host, account):
            text = challenge.text_to_sign(wire.fingerprint)
            proof.token_id, proof.sealed_token = seal(own.ticket.token, text)
        welcome = await attempt.prove(wire, proof)
        origin = Origin(challenge.host, account if welcome.account else NO_ACCOUNT, sealing=True)
        return Admission(wire, welcome, origin)

    async def _with_plain_token(
        self,
        attempt: "_Attempt",
        wire: Wire,
        challenge: Challenge,
        own: Credentials,
        reconnecting: bool,
    ) -> Admission:
        ticket, saved = own.ticket, own.ticket.origin
        account = self._account(own, challenge.host)
        # A host that once took sealed tokens and now does not is most likely an impostor.
        may_send = (
            bool(ticket.token) and saved.may_be(challenge.host, account) and not saved.sealing
        )
        is_ours = saved.host == challenge.host and (saved.account == account or reconnecting)
        if may_send and is_ours:
            if resumed := await attempt.resume(ticket.token, saved):
                return resumed
            may_send = False

        if own.account_secret:
            proof = prove(own.account_secret, self._name_for_key, challenge, wire.fingerprint)
            welcome = await attempt.prove(wire, proof)
        else:
            wire, welcome = await attempt.enter_as_guest()
        # If the account is in use, such a host makes us a guest with a numbered name, and does not
        # say so. A new account whose name somebody else holds looks the same.
        found_own_place = (
            welcome.table is not None or welcome.name.casefold() == self.name.casefold()
        )
        if found_own_place:
            return Admission(wire, welcome, Origin(challenge.host, account))

        unsure = Origin(challenge.host, None if own.account_secret else NO_ACCOUNT)
        # Whoever holds our name may be the player of a token whose account we do not know.
        if may_send and saved.account is None and not ticket.left:
            resumed = await attempt.resume(ticket.token, unsure)
            if resumed and resumed.welcome.table:
                return resumed
        return Admission(wire, welcome, unsure)

    async def _at_host_without_id(
        self, attempt: "_Attempt", wire: Wire, welcome: Welcome, own: Credentials
    ) -> Admission:
        origin = Origin(account=NO_ACCOUNT)
        resumed = None
        if own.ticket.token and not own.ticket.origin.host:
            resumed = await attempt.resume(own.ticket.token, origin)
        return resumed or Admission(wire, welcome, origin)

    def _account(self, own: Credentials, host_id: str) -> str:
        if own.account_secret:
            return account_label(own.account_secret, self._name_for_key, host_id)
        return NO_ACCOUNT

    def _why_guest(self, own: Credentials, admission: Admission) -> Phrase | None:
        origin, welcome = admission.origin, admission.welcome
        if not own.account_secret:
            return own.why_guest
        if not origin.host:
            return guests.host_has_no_accounts()
        if origin.account is None:
            return guests.host_does_not_say(self.name)
        if origin.account != NO_ACCOUNT:
            return None
        if welcome.token == own.ticket.token and own.take_over:
            return guests.seat_of_another_account()
        return guests.account_in_use(self.name)


class _Attempt:
    """The connections of one attempt to sign in. The password goes out once it is asked for."""

    def __init__(self, sign_in: SignIn) -> None:
        self.wires: list[Wire] = []
        self._sign_in = sign_in
        self._password: str | None = None

    async def ask_for_challenge(self) -> tuple[Wire, Challenge | Welcome]:
        try:
            return await self._ask_for_challenge()
        except PasswordNeeded:
            # A host that wants the password in `hello` asks by this refusal, and counts no guess.
            if self._sign_in.password is None:
                raise
        self._password = self._sign_in.password
        return await self._ask_for_challenge()

    async def _ask_for_challenge(self) -> tuple[Wire, Challenge | Welcome]:
        wire = await self._connect()
        hello = self._hello()
        hello.challenge = True
        hello.account = True  # A host that does not know `challenge` sends one for this.
        with expecting_nlk(self._sign_in.endpoint):
            await wire.send(hello)
            while True:
                answer = await receive_answer(wire)
                if isinstance(answer, Challenge | Welcome):
                    return wire, answer

    async def prove(self, wire: Wire, proof: Prove) -> Welcome:
        return await self._get_welcome(wire, proof)

    async def enter_as_guest(self) -> tuple[Wire, Welcome]:
        wire = await self._connect()
        return wire, await self._get_welcome(wire, self._hello())

    async def resume(self, token: str, origin: Origin) -> Admission | None:
        """Send a token in the clear on a new connection. Return None if the host refuses it."""
        wire = await self._connect()
        try:
            return Admission(wire, await self._get_welcome(wire, self._hello(token)), origin)
        except ClientError as error:
            if error.code == Code.BAD_TOKEN:
                return None
            raise

    async def _connect(self) -> Wire:
        wire = Wire(await self._sign_in.endpoint.open(), self._sign_in.trace)
        self.wires.append(wire)
        return wire

    def _hello(self, token: str | None = None) -> Hello:
        name, bot = self._sign_in.name, self._sign_in.bot
        return Hello(PROTOCOL, name, bot, token, self._password, heartbeat=True)

    async def _get_welcome(self, wire: Wire, request: Hello | Prove) -> Welcome:
        with expecting_nlk(self._sign_in.endpoint):
            await wire.send(request)
            return await wait_for(Welcome, wire)
