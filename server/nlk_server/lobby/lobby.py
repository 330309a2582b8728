"""The whole host without its sockets: frames and the time go in, frames and a deadline come out."""

import secrets
from ipaddress import ip_address
from typing import assert_never, get_args

from nlk_net.game import BadRule, Move, Rules
from nlk_net.game.shuffle import digest
from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage, decode_plain_move, decode_request
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import frame, wire_type
from nlk_net.protocol.limits import LADDER_TABLE, PROTOCOL
from nlk_net.protocol.replies import Challenge, Left, Pong, Welcome
from nlk_net.sharing import OPERATOR
from nlk_net.text import harmless
from nlk_server.lobby.accounts import Accounts, proven_account
from nlk_server.lobby.admin import Admin
from nlk_server.lobby.chat import ChatLimits
from nlk_server.lobby.ladder import Ladder
from nlk_server.lobby.link import Link
from nlk_server.lobby.names import checked_name
from nlk_server.lobby.password import Password
from nlk_server.lobby.registry import TableRegistry
from nlk_server.lobby.roster import Roster
from nlk_server.settings import Settings
from nlk_server.table import management
from nlk_server.table.deal import SearchJob
from nlk_server.table.journal import Journal
from nlk_server.table.player import Player, Status
from nlk_server.table.table import Table, stale_turn

# What a request costs of its link's rate limit, beyond 1: roughly the work that it can cause.
_SURCHARGES: dict[type, int] = {
    **dict.fromkeys([requests.Join, requests.Leave, requests.ListTables, requests.GetStandings], 9),
    **dict.fromkeys([requests.Ready, requests.Unready], 4),
    **dict.fromkeys(get_args(requests.ChangeRequest | requests.OwnerRequest), 4),
}
# A legal move earns more than it costs, so that no speed of play meets the limit.
_MOVE_EARNS = 5
_BYTES_A_POINT = 256
_PING = frame(requests.Ping())[4:]


class Lobby:
    """`now` is the host's own clock, which neither stalls nor a change of date move."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.journal = Journal()
        self.accounts = Accounts(self.journal)
        self.roster = Roster(self.journal, self.accounts)
        self.tables = TableRegistry(settings, self.journal, self.accounts)
        self.ladder = Ladder(settings, self.tables, self.accounts)
        self.admin = Admin(
            settings.admin_token, self.roster, self.tables, self.accounts, self.journal
        )
        self.host_id = secrets.token_hex(16)  # the store keeps it; clients make their keys from it
        self._password = Password(settings.password)
        self._chat = ChatLimits()

    @property
    def deadline(self) -> float:
        """When to call `tick`."""
        return min(self.tables.deadline, self.ladder.deadline)

    def open(self, now: float) -> None:
        """Call this once, after restoring what was stored."""
        self.expire(now)
        self.tables.configure_main(now)

    def tick(self, now: float) -> None:
        """Call this after serving what has arrived, as it ends turns whose time has run out."""
        self.tables.tick(now)
        self.ladder.tick(now)

    def next_search(self) -> SearchJob | None:
        """Somebody must take these, and bring each one's move to `searched`."""
        while self.tables.searches:
            if job := self.tables.searches.pop().search:
                return job
        return None

    def searched(self, job: SearchJob, move: Move | None, now: float) -> None:
        if table := self.tables.by_name.get(job.table):
            table.searched(job, move, now)

    def expire(self, now: float) -> None:
        self.tables.sweep(now)
        self.ladder.sweep(now)
        self.accounts.sweep(now)
        for player in self.roster.overdue(now):
            self.forget(player, now)

    def forget(self, player: Player, now: float) -> None:
        """For a player who is not connected."""
        if table := self.tables.of(player):
            table.leave(player, now)
        self.roster.forget(player)

    def receive_if_quick(self, link: Link, body: bytes, now: float) -> bool:
        """Serve a player's plain move or ping, which need not wait its turn. Else do nothing."""
        if link.closed or not link.player:
            return False
        if move := decode_plain_move(body):
            try:
                _charge(link, 1, now)
                self.move(link, move, now)
            except Refusal as refusal:
                link.refuse(refusal, "move")
        elif body == _PING:
            self.receive(link, body, now)
        return move is not None or body == _PING

    def receive(self, link: Link, body: bytes, now: float) -> None:
        if link.closed:
            return
        re = None
        try:
            _charge(link, 1 + len(body) // _BYTES_A_POINT, now)
            request = decode_request(body)
            re = wire_type(type(request))
            if isinstance(request, requests.Move):
                self.move(link, request, now)
            else:
                _charge(link, _SURCHARGES.get(type(request), 0), now)
                self.serve(link, request, now)
        except BadMessage as refusal:
            link.refuse(refusal, re or refusal.re)
        except Refusal as refusal:
            link.refuse(refusal, re)
        except BadRule as error:
            link.refuse(BadMessage(f"Bad `rules`. {error}"), re)

    def disconnect(self, link: Link, now: float) -> None:
        if (player := link.player) and player.link is link:
            link.player = player.link = None
            player.away_since = now
            player.unready()
            self.ladder.leave(player)
            self.roster.went(player, now)
            if table := self.tables.of(player):
                table.drop(player, now)

    def move(self, link: Link, move: requests.Move, now: float) -> None:
        if not (player := link.player):
            raise _hello_first()
        if not (table := self.tables.of(player)):
            raise stale_turn()
        table.move(player, move.turn, move.move, now)
        link.rate_limit.left += _MOVE_EARNS

    def serve(self, link: Link, request: requests.OtherRequest, now: float) -> None:
        player = link.player
        if isinstance(request, requests.OpenRequest):
            self._serve_anybody(link, request, now)
        elif player is None:
            raise _hello_first()
        elif isinstance(request, requests.Join):
            self._join(player, request, now)
        elif isinstance(request, requests.Ready | requests.Unready):
            self._set_ready(player, request, now)
        elif table := self.tables.of(player):
            self._serve_at_table(player, table, request, now)
        elif player in self.ladder and isinstance(request, requests.Leave):
            self.ladder.leave(player)
            player.unready()
            player.tell(Left(LADDER_TABLE))
        elif player in self.ladder:
            raise BadMessage("You are waiting for a game of the ladder, at no table yet.")
        else:
            raise BadMessage("You are at no table. Send `join` first.")

    def _serve_anybody(self, link: Link, request: requests.OpenRequest, now: float) -> None:
        if not (
            link.player or isinstance(request, requests.Ping | requests.Admin | requests.Forward)
        ):
            self.admin.check_ban(link)
            if isinstance(request, requests.ListTables | requests.GetStandings):
                self._password.check(request.password, link, now)
        match request:
            case requests.Ping():
                link.send(frame(Pong()))
            case requests.ListTables(offset):
                link.send(frame(self.tables.page(offset)))
            case requests.GetStandings(all_time, offset):
                link.send(
                    frame(self.accounts.page(offset, now, all_time=all_time, ladder=request.ladder))
                )
            case requests.Admin():
                link.send(frame(self.admin.serve(link, request, now)))
            case requests.Hello():
                self._hello(link, request, now)
            case requests.Forward():
                self._forward(link, request)
            case requests.Prove():
                self._prove(link, request, now)
            case _:
                assert_never(request)

    def _forward(self, link: Link, request: requests.Forward) -> None:
        key = self.settings.gateway_key
        if not (key and secrets.compare_digest(digest(key), digest(request.key))):
            raise Refusal(Code.BAD_KEY, "That is not this host's gateway key.")
        if link.player or link.challenged:
            raise BadMessage("`forward` comes before `hello`.")
        try:
            address = ip_address(request.address.partition("%")[0])
        except ValueError:
            raise BadMessage("`address` is an IPv4 or IPv6 address.") from None
        link.forward(str(address))

    def _hello(self, link: Link, hello: requests.Hello, now: float) -> None:
        if link.player or link.challenged:
            raise BadMessage("You have already said `hello`.")
        if hello.protocol < PROTOCOL:
            raise Refusal(Code.UNSUPPORTED_PROTOCOL, f"This host speaks protocol {PROTOCOL}.")
        player = self.roster.find(hello.token) if hello.token else None
        # A guesser behind the same router must not lock out a player who comes back.
        self._password.check(hello.password, link, now, player.key if player else "")
        if hello.token and player:
            self._welcome(link, hello, player, hello.token, now)
        elif hello.token:
            raise Refusal(Code.BAD_TOKEN, "That token is unknown or has expired. Leave it out.")
        elif hello.account:
            link.challenged = hello, Challenge(self.host_id, secrets.token_hex(16))
            link.send(frame(link.challenged[1]))
        else:
            self._enrol(link, hello, None, now)

    def _prove(self, link: Link, proof: requests.Prove, now: float) -> None:
        if not link.challenged:
            raise BadMessage("`prove` answers a `challenge`, and none is open.")
        (hello, challenge), link.challenged = link.challenged, None
        fingerprint = "" if link.address == OPERATOR else self.settings.fingerprint
        self._enrol(link, hello, proven_account(challenge, proof, fingerprint), now)

    def _enrol(self, link: Link, hello: requests.Hello, account: str | None, now: float) -> None:
        name = checked_name(hello.name, Code.BAD_NAME, "name")
        holder = self.roster.by_name.get(name)
        if holder and holder.account != account and not self._holds_name(holder):
            self.roster.rename(holder, now)
            if table := self.tables.of(holder):
                table.advance(now)
        self._welcome(link, hello, *self.roster.enrol(name, hello.bot, account, now), now)

    def _holds_name(self, player: Player) -> bool:
        """Somebody who only came and went does not."""
        table = self.tables.of(player)
        in_game = table and table.deal and player.status in (Status.SEATED, Status.DOZING)
        return bool(player.link or in_game or player.losses or self.accounts.get(player.account))

    def _welcome(
        self, link: Link, hello: requests.Hello, player: Player, token: str, now: float
    ) -> None:
        if old := player.link:
            old.refuse(Refusal(Code.REPLACED, "You have joined again from somewhere else."))
            player.unready()
            self.ladder.leave(player)
        link.player, player.link, link.heartbeat = player, link, hello.heartbeat
        link.rate_limit = player.rate_limit = player.rate_limit or link.rate_limit
        player.source, player.operator = link.source, link.address == OPERATOR
        self.roster.came(player)
        if (table := self.tables.of(player)) and not table.seating.readmit(player):
            table.leave(player, now)
        player.tell(Welcome(PROTOCOL, player.name, token, player.table))
        if table := self.tables.of(player):
            table.resume(player, now)

    def _join(self, player: Player, join: requests.Join, now: float) -> None:
        rules = Rules().with_options(join.rules or {})
        name = checked_name(join.table, Code.BAD_MESSAGE, "table")
        table, own = self.tables.find(name), self.tables.of(player)
        on_ladder, to_ladder = (
            player in self.ladder or bool(own and own.ladder),
            self.ladder.is_named(name),
        )
        if own or on_ladder:
            if not ((own and table is own) or (on_ladder and to_ladder)):
                here = player.table or LADDER_TABLE
                raise BadMessage(f"You are at table {here}. Send `leave` first.")
            return
        if to_ladder:
            self.ladder.join(player, join.watch, now)
            return
        if not table:
            table = self.tables.open(name, join.players, rules, player.source, now)
            table.scoreboard.start(join.match)
        table.join(player, join.watch, join.wait, now)

    def _set_ready(
        self, player: Player, request: requests.Ready | requests.Unready, now: float
    ) -> None:
        if isinstance(request, requests.Unready):
            player.unready()
        elif player.watching:
            raise BadMessage("A watcher cannot be ready. To play, `leave` and `join` again.")
        else:
            player.ready = True
            player.cut = request.cut or player.cut
        if table := self.tables.of(player):
            table.ready_changed(player, now)
        self.ladder.ready_changed(player, now)

    def _serve_at_table(
        self, player: Player, table: Table, request: requests.TableRequest, now: float
    ) -> None:
        match request:
            case requests.Back():
                table.wake(player, now)
            case requests.Chat(text):
                self._chat.spend(player, table, now)
                table.wake(player, now)
                table.chat(player, harmless(text))
            case requests.AddBot() | requests.RemoveBot() | requests.Configure():
                management.change(table, player, request, now)
            case (
                requests.Lock()
                | requests.Hints()
                | requests.Kick()
                | requests.Mute()
                | requests.Start()
            ):
                management.command(table, player, request, now)
            case requests.Leave():
                table.leave(player, now)
                player.tell(Left(table.name))
            case _:
                assert_never(request)


def _hello_first() -> Refusal:
    return BadMessage("Send `hello` first.")


def _charge(link: Link, cost: int, now: float) -> None:
    if not link.rate_limit.spend(cost, now):
        raise Refusal(Code.TOO_MANY_MESSAGES, "You sent too many messages that were not moves.")
