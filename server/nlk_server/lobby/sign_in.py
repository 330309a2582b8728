"""How a link gets its player.

A simple client says all in its `hello`: the host's password if there is one, and a token if it
resumes the player that it was. With no token it is a guest.

A careful client asks for a `challenge` instead, which tells it who the host is and whether a
password is needed. Its `prove` then holds what it has of three things: the password, a signature by
its account's key, and a sealed token. The account decides who it is. The token counts only where
the account gives no answer.

A device whose key the host does not know may claim the account that has its name, by a code or by
asking the operator. That is settled first, and the rest then goes as for any device of the account.

A gateway says `forward` before all that, to give the address of the visitor for whom it speaks.
"""

import secrets
from typing import NamedTuple

from nlk_net.game.shuffle import digest
from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import frame
from nlk_net.protocol.limits import PROTOCOL, REVISION
from nlk_net.protocol.replies import Asked, Challenge, Welcome
from nlk_net.protocol.sealing import unseal
from nlk_net.sharing import OPERATOR, plain_address
from nlk_net.text import harmless
from nlk_server.lobby.accounts import KEY, Accounts, Device
from nlk_server.lobby.admin import Admin
from nlk_server.lobby.devices import Devices, Holder
from nlk_server.lobby.entrance import Entrance
from nlk_server.lobby.ladder import Ladder
from nlk_server.lobby.link import Link
from nlk_server.lobby.names import checked_name
from nlk_server.lobby.registry import TableRegistry
from nlk_server.lobby.roster import Roster
from nlk_server.lobby.sign_in_requests import SignInRequests
from nlk_server.settings import Settings
from nlk_server.table.player import GUEST, Player


class _Identified(NamedTuple):
    player: Player
    token: str


class SignIn:
    """It gives each link its player. A method that takes a request may raise `Refusal`."""

    def __init__(
        self,
        settings: Settings,
        roster: Roster,
        accounts: Accounts,
        tables: TableRegistry,
        ladder: Ladder,
        admin: Admin,
        entrance: Entrance,
        devices: Devices,
        requests: SignInRequests,
    ) -> None:
        self.host_id = secrets.token_hex(16)  # Clients derive their keys for this host from it.
        self._settings = settings
        self._roster = roster
        self._accounts = accounts
        self._tables = tables
        self._ladder = ladder
        self._admin = admin
        self._entrance = entrance
        self._devices = devices
        self._requests = requests

    def restore(self, host_id: str | None) -> None:
        """Take over the stored id of the host.

        A store that is new, or of format 1, has none yet.
        """
        if host_id:
            self.host_id = host_id

    def check_may_read(self, link: Link, password: str | None, now: float) -> None:
        """Raise `Refusal` unless this link may read the tables, standings and ladder games.

        They can be read without `hello`, but the bans and the password still apply.
        """
        if not link.player:
            self._admin.check_ban(link)
            self._entrance.check(password, link, now)
            self._entrance.check_inside(link, None)

    def forward(self, link: Link, request: requests.Forward) -> None:
        key = self._settings.gateway_key
        if not key or not secrets.compare_digest(digest(key), digest(request.key)):
            raise Refusal(Code.BAD_KEY, "That is not this host's gateway key.")
        if link.player or link.challenged or link.origin is not None:
            raise BadMessage("`forward` comes once, before `hello`.")
        try:
            address = plain_address(request.address)
        except ValueError:
            raise BadMessage("`address` is an IPv4 or IPv6 address.") from None
        link.forward(address)
        link.origin = request.origin

    def hello(self, link: Link, hello: requests.Hello, now: float) -> None:
        if not link.player:
            self._admin.check_ban(link)
        if link.player or link.challenged:
            raise BadMessage("You have already said `hello`.")
        if hello.protocol < PROTOCOL:
            raise Refusal(Code.UNSUPPORTED_PROTOCOL, f"This host speaks protocol {PROTOCOL}.")
        if hello.challenge and not hello.token:
            self._challenge(link, hello)
            return
        player = self._roster.find(hello.token) if hello.token else None
        if hello.token or not hello.account:
            _check_room(link, player)
        self._check_password(hello.password, link, player, now)
        if hello.token or not hello.account:
            self._entrance.check_inside(link, player)
        if hello.token:
            if player is None:
                raise Refusal(Code.BAD_TOKEN, "That token is unknown or has expired. Leave it out.")
            self._welcome(link, hello, _Identified(player, hello.token), now)
        elif hello.account:
            self._challenge(link, hello)
        else:
            self._welcome(link, hello, self._enrol(link, hello, None, now), now)

    def _challenge(self, link: Link, hello: requests.Hello) -> None:
        challenge = Challenge(self.host_id, secrets.token_hex(16))
        if hello.challenge:
            challenge.sealing = True
            challenge.needs_password = self._entrance.needs_password
        link.challenged = hello, challenge
        link.send(frame(challenge))

    def _check_password(
        self, offered: str | None, link: Link, token_holder: Player | None, now: float
    ) -> None:
        # A guesser behind the same router must not lock out a player who comes back.
        guesser = token_holder.key if token_holder else None
        self._entrance.check(offered, link, now, guesser)

    def prove(self, link: Link, proof: requests.Prove, now: float) -> None:
        if not link.player:
            self._admin.check_ban(link)
        if not link.challenged:
            raise BadMessage("`prove` answers a `challenge`, and none is open.")
        hello, challenge = link.challenged
        link.challenged = None
        text = challenge.text_to_sign(self._signed_place(link, proof))
        by_token = self._unseal(proof, text)
        token_holder = by_token.player if by_token else None
        # A key that `hello` has offered may have been replaced since.
        offered = (proof.password or hello.password) if hello.challenge else hello.password
        self._check_password(offered, link, token_holder, now)
        device = None
        account = None
        if proof.key or proof.signature:
            device_id = self._accounts.device_id(_proven_device(proof, text))
            device = Device(device_id, harmless(proof.device), self._accounts.store_time(now))
            account = self._accounts.key_for(device.id)
        own_player = self._roster.of_account(account) if account else None
        self._entrance.check_inside(link, own_player or token_holder)
        if device:
            if not self._settle_claim(link, hello, proof, device, token_holder, now):
                return
            account = self._accounts.key_for(device.id)
            own_player = self._roster.of_account(account)
        _check_room(link, own_player or token_holder)
        identified = None
        if account:
            identified = self._by_account(link, account, hello, by_token, proof.take_over, now)
        if identified is None:
            identified = by_token
        if identified is None:
            _check_room(link, None)
            identified = self._enrol(link, hello, None, now)
        self._entrance.check_inside(link, identified.player)
        if device and identified.player.account == account:
            link.device = device
            self._devices.note_use(identified.player.account, device)
        self._welcome(link, hello, identified, now)

    def _signed_place(self, link: Link, proof: requests.Prove) -> str:
        """Return what the client must have signed, so that nobody in between can pass the proof on.

        That is the origin of the link at a bridge, and our own certificate over TLS. The operator's
        link is inside this process, and has no TLS.
        """
        if link.origin:
            if proof.key and not proof.fingerprint:
                raise Refusal(
                    Code.BAD_PROOF,
                    f"Sign this page's origin, {link.origin}, and send it as `fingerprint` too.",
                )
            if proof.key and proof.fingerprint != link.origin:
                raise Refusal(
                    Code.BAD_PROOF,
                    f"This page's address is {link.origin}, and you signed for another. Use that "
                    "address, or ask whoever runs the host to give yours as --web-url.",
                )
            return link.origin
        if self._settings.fingerprint and link.address != OPERATOR:
            return self._settings.fingerprint
        return proof.fingerprint

    def _settle_claim(
        self,
        link: Link,
        hello: requests.Hello,
        proof: requests.Prove,
        device: Device,
        token_holder: Player | None,
        now: float,
    ) -> bool:
        """Do what a device asks about the account that has its name, and return whether to go on.

        Raises `Refusal`.
        """
        if not (proof.device_code or proof.ask_operator or proof.check_name):
            return True
        name = checked_name(hello.name, Code.BAD_NAME, "name")
        holder = self._devices.holder_of(name, now)
        own = self._accounts.key_for(device.id)
        if holder and holder.account == own:
            return True
        if proof.device_code:
            self._devices.redeem(name, proof.device_code, device, now)
            return True
        if proof.ask_operator:
            if holder is None:
                raise Refusal(Code.SIGN_IN_REFUSED, "No account here has that name.")
            if holder.is_connected:
                raise Refusal(
                    Code.SIGN_IN_REFUSED,
                    f"{holder.name} is connected. Get a code on that device, or close it first.",
                )
            link.send(frame(Asked(self._requests.ask(holder, device, link, now))))
            link.close()
            return False
        is_known = token_holder or self._accounts.get(own) or self._roster.of_account(own)
        if holder and not is_known and self._may_be_claimed(holder, now):
            raise Refusal(Code.NAME_HELD, f"An account has the name {holder.name}.")
        return True

    def _may_be_claimed(self, holder: Holder, now: float) -> bool:
        """Return whether a newcomer who asks for this account's name may well be its player."""
        if self._devices.has_code(holder.account, now):
            return True
        if holder.is_connected:
            return False
        return holder.player is None or self._keeps_name(holder.player)

    def _unseal(self, proof: requests.Prove, challenge_text: bytes) -> _Identified | None:
        """Return the player whose token the proof holds, or None if it holds no valid one."""
        player = self._roster.with_token_id(proof.token_id)
        if player is None:
            return None
        token = unseal(proof.sealed_token, player.key, challenge_text)
        return _Identified(player, token) if token else None

    def _by_account(
        self,
        link: Link,
        account: str,
        hello: requests.Hello,
        by_token: _Identified | None,
        take_over: bool,
        now: float,
    ) -> _Identified | None:
        """Return the account's player, or None if the client cannot be them now."""
        player = self._roster.of_account(account)
        if by_token and by_token.player is player:
            return by_token
        if player:
            # The host would stop if its operator moved to another device.
            may_take_over = take_over and (not player.operator or link.address == OPERATOR)
            if player.link and not may_take_over:
                return None
            if player.table is None:
                player.bot = hello.bot  # A person and their bot may use one name in turn.
            return _Identified(player, self._roster.renew_token(player))
        if by_token and self._accounts.get(account) is None:
            # The account is new here, so nothing is lost by starting it from the token's player.
            if by_token.player.account.startswith(GUEST):
                self._give_account(by_token.player, account, now)
                return by_token
            # Another account's game must count for that account, but its seat is not abandoned.
            if self._is_in_game(by_token.player):
                return None
        return self._enrol(link, hello, account, now)

    def _give_account(self, guest: Player, account: str, now: float) -> None:
        if table := self._tables.of(guest):
            table.scoreboard.move_score(guest.account, account)
        self._roster.give_account(guest, account, now)

    def _enrol(
        self, link: Link, hello: requests.Hello, account: str | None, now: float
    ) -> _Identified:
        self._entrance.check_inside(link, None)
        name = checked_name(hello.name, Code.BAD_NAME, "name")
        holder = self._roster.by_name.get(name)
        if holder and not self._keeps_name(holder):
            self._roster.rename(holder, now)
            if table := self._tables.of(holder):
                table.advance(now)
        return _Identified(*self._roster.enrol(name, hello.bot, account, now))

    def _keeps_name(self, player: Player) -> bool:
        """Return whether a player keeps their name when a newcomer wants it.

        Somebody who only came and went gives it up.
        """
        if player.link or player.losses or self._accounts.get(player.account):
            return True
        return self._is_in_game(player)

    def _is_in_game(self, player: Player) -> bool:
        table = self._tables.of(player)
        return table is not None and table.deal is not None and player.seated

    def _welcome(
        self, link: Link, hello: requests.Hello, identified: _Identified, now: float
    ) -> None:
        player, token = identified
        if player.link:
            player.link.refuse(Refusal(Code.REPLACED, "You have joined again from somewhere else."))
            player.unready()
            self._ladder.leave(player)
        _attach(link, player)
        link.heartbeat = hello.heartbeat
        self._roster.came(player)
        table = self._tables.of(player)
        if table and not table.seating.readmit(player):
            table.leave(player, now)
            table = None
        results = self._accounts.results(player)
        title = table.title if table else None
        welcome = Welcome(PROTOCOL, player.name, token, title, REVISION, results)
        welcome.account = link.device is not None
        player.tell(welcome)
        if table:
            table.resume(player, now)
        self._entrance.let_in(link, player)
        self._requests.welcomed(player)


def _check_room(link: Link, player: Player | None) -> None:
    """Raise `Refusal` if the link is past a limit, unless it is for a player who has a seat."""
    if link.no_room and not (player and player.seated):
        raise link.no_room


def _attach(link: Link, player: Player) -> None:
    link.no_room = None
    link.player = player
    player.link = link
    player.source = link.source
    player.operator = link.address == OPERATOR
    # A player keeps their first link's rate limit, so that connecting again does not refill it.
    if player.rate_limit is None:
        player.rate_limit = link.rate_limit
    link.rate_limit = player.rate_limit


def _proven_device(proof: requests.Prove, signed_text: bytes) -> str:
    """Return the id of the device whose key has signed this text. Raises `Refusal`."""
    # These modules are slow to import, and a host for bots may never need them.
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(proof.key))
        key.verify(bytes.fromhex(proof.signature), signed_text)
    except (ValueError, InvalidSignature):
        raise Refusal(
            Code.BAD_PROOF,
            "The signature does not fit. Something may stand between you and the host.",
        ) from None
    return KEY + digest(key.public_bytes_raw().hex())[:32]
