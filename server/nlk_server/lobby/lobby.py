"""The host without its sockets: frames and the time go in, and frames and a deadline come out.

The lobby puts the host's parts together, and hands each request to the part that it concerns.
Nothing here waits. What is to be sent is queued on the links, and what is to be stored is noted in
the journal, so the tests and the lab drive the real lobby with no socket and no sleep.
"""

from typing import assert_never

from nlk_net.game import Move, Rules
from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage, decode_plain_move
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.framing import frame
from nlk_net.protocol.limits import LADDER_TABLE
from nlk_net.protocol.replies import Left, Pong, PresentView, Tables
from nlk_net.text import BadName, clean_name, harmless
from nlk_server.lobby.accounts import Accounts
from nlk_server.lobby.admin import Admin
from nlk_server.lobby.chat import ChatLimits
from nlk_server.lobby.devices import Devices
from nlk_server.lobby.entrance import Entrance
from nlk_server.lobby.intake import MOVE_EARNS, charge, take_request
from nlk_server.lobby.ladder import Ladder
from nlk_server.lobby.link import Link
from nlk_server.lobby.names import checked_name
from nlk_server.lobby.practice import Practice
from nlk_server.lobby.registry import TableRegistry
from nlk_server.lobby.roster import Roster
from nlk_server.lobby.sign_in import SignIn
from nlk_server.lobby.sign_in_requests import SignInRequests
from nlk_server.settings import Settings
from nlk_server.table import management
from nlk_server.table.deal import SearchJob
from nlk_server.table.journal import Journal
from nlk_server.table.ladder_table import LadderTable
from nlk_server.table.player import Player
from nlk_server.table.records import Private
from nlk_server.table.solo_table import SOLO_NAME, SoloTable
from nlk_server.table.table import Table, stale_turn

_PING_BODY = frame(requests.Ping())[4:]  # A frame is four bytes of length, and then its body.

# A link that is past a limit may only try to sign in, unless it is the operator's.
_SERVED_WHEN_FULL = (requests.Forward, requests.Hello, requests.Prove, requests.Admin)


class Lobby:
    """All the players, accounts and tables of one host.

    `now` is always on the host's own clock, which neither a stall nor a change of date moves.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.journal = Journal()
        self.accounts = Accounts(self.journal)
        self.roster = Roster(self.journal, self.accounts)
        self.tables = TableRegistry(settings, self.journal, self.accounts)
        self.ladder = Ladder(settings, self.tables, self.accounts)
        self.entrance = Entrance(settings, self.roster, self.journal)
        self.devices = Devices(self.roster, self.accounts)
        self.practice = Practice(self.accounts)
        self.sign_in_requests = SignInRequests(self.devices)
        self.admin = Admin(
            settings.admin_token,
            self.roster,
            self.tables,
            self.ladder,
            self.accounts,
            self.journal,
            self.entrance,
            self.devices,
            self.sign_in_requests,
        )
        self.sign_in = SignIn(
            settings,
            self.roster,
            self.accounts,
            self.tables,
            self.ladder,
            self.admin,
            self.entrance,
            self.devices,
            self.sign_in_requests,
        )
        self._chat = ChatLimits()

    # The methods below let time pass.

    @property
    def deadline(self) -> float:
        """Return the time at which `tick` must be called."""
        return min(self.tables.deadline, self.ladder.deadline)

    def open(self, now: float) -> None:
        """Drop what has expired, and set up the table `main`.

        Call this once, after restoring what was stored.
        """
        self.expire(now)
        self.entrance.open()
        self.tables.configure_main(now)

    def tick(self, now: float) -> None:
        """End the turns and waits whose time has run out.

        Call this after serving what has arrived.
        """
        self.tables.tick(now)
        self.ladder.tick(now)

    def expire(self, now: float) -> None:
        """Drop the tables, accounts and players whose time is up. Call this about once a second."""
        self.tables.sweep(now)
        self.ladder.sweep(now)
        self.accounts.sweep(now)
        self.devices.sweep(now)
        self.sign_in_requests.sweep(now)
        for player in self.roster.overdue(now):
            self.forget(player, now)

    def forget(self, player: Player, now: float) -> None:
        """Take a player off their table, and forget them. They must not be connected."""
        if table := self.tables.of(player):
            table.leave(player, now)
        self.roster.forget(player)

    # The methods below hand out the house bots' searches, and take their results.

    def next_search(self) -> SearchJob | None:
        """Return a search that a table waits for, or None. Bring its move to `searched`."""
        while self.tables.searches:
            if job := self.tables.searches.pop().search:
                return job
        return None

    def searched(self, job: SearchJob, move: Move | None, now: float) -> None:
        if table := self.tables.by_name.get(job.table):
            table.searched(job, move, now)

    # The methods below serve what clients send.

    def receive_if_quick(self, link: Link, body: bytes, now: float) -> bool:
        """Serve the frame if it is a player's plain move or ping, and return whether it was."""
        if link.closed or not link.player:
            return False
        if move := decode_plain_move(body):
            try:
                charge(link, 1, now)
                self._move(link, link.player, move, now)
            except Refusal as refusal:
                link.refuse(refusal, "move")
            return True
        if body == _PING_BODY:
            self.receive(link, body, now)
            return True
        return False

    def receive(self, link: Link, body: bytes, now: float) -> None:
        """Serve any frame, or answer it with an `error`."""
        take_request(link, body, now, self.serve)

    def disconnect(self, link: Link, now: float) -> None:
        player = link.player
        if player is None or player.link is not link:
            return  # The link never had a player, or a newer link has taken them over.
        link.player = None
        player.link = None
        player.away_since = now
        player.unready()
        self.ladder.leave(player)
        self.roster.went(player, now)
        if table := self.tables.of(player):
            table.drop(player, now)

    def serve(self, link: Link, request: requests.Request, now: float) -> None:
        """Serve a decoded request. Raises `Refusal` and `BadRule`."""
        player = link.player
        if player:
            self.entrance.check_inside(link, player)  # They may have been kicked since they came.
        if isinstance(request, requests.OpenRequest):
            self._serve_anybody(link, request, now)
        elif player is None:
            raise BadMessage("Send `hello` first.")
        elif isinstance(request, requests.Move):
            self._move(link, player, request, now)
        elif isinstance(request, requests.Join):
            self._join(player, request, now)
        elif isinstance(request, requests.GetView):
            # It is no error to be at no table, as the request may have crossed a `left`.
            table = self.tables.of(player)
            player.tell(table.view_for(player, now) if table else PresentView())
        elif isinstance(request, requests.Ready | requests.Unready):
            self._set_ready(player, request, now)
        elif isinstance(request, requests.DeviceRequest):
            self.devices.serve(link, player, request, now)
        elif isinstance(request, requests.PracticeRequest):
            self.practice.serve(link, player, request, now)
        elif table := self.tables.of(player):
            self._serve_at_table(player, table, request, now)
        elif player in self.ladder:
            self.ladder.serve_waiting(player, request)
        else:
            raise BadMessage("You are at no table. Send `join` first.")

    def _move(self, link: Link, player: Player, move: requests.Move, now: float) -> None:
        table = self.tables.of(player)
        if table is None:
            raise stale_turn()
        table.move(player, move.turn, move.move, now)
        link.rate_limit.left += MOVE_EARNS

    def _serve_anybody(self, link: Link, request: requests.OpenRequest, now: float) -> None:
        if link.no_room and not isinstance(request, _SERVED_WHEN_FULL):
            raise link.no_room
        match request:
            case requests.Ping():
                link.send(frame(Pong()))
            case requests.Forward():
                self.sign_in.forward(link, request)
            case requests.Hello():
                self.sign_in.hello(link, request, now)
            case requests.Prove():
                self.sign_in.prove(link, request, now)
            case requests.ListTables():
                self.sign_in.check_may_read(link, request.password, now)
                link.send(frame(self._list_tables(request)))
            case requests.GetStandings():
                self.sign_in.check_may_read(link, request.password, now)
                standings = self.accounts.page(
                    request.offset, now, all_time=request.all_time, ladder=request.ladder
                )
                link.send(frame(standings))
            case requests.GetGame():
                self.sign_in.check_may_read(link, request.password, now)
                self.practice.look_up(link, request)
            case requests.Admin():
                link.send(frame(self.admin.serve(link, request, now)))
            case _:
                assert_never(request)

    def _list_tables(self, request: requests.ListTables) -> Tables:
        if request.key:
            table = self.tables.find_private(request.key)
        elif request.table is None:
            return self.tables.page(request.offset)
        else:
            table = self._find_listed(request.table)
        found = (table.summary(),) if table else ()
        return Tables(found[request.offset :], len(found), self.settings.ladder)

    def _find_listed(self, typed: str) -> Table | None:
        try:
            name = clean_name(typed)
        except BadName:
            return None
        return None if self.ladder.is_named(name) else self.tables.find(name)

    def _join(self, player: Player, join: requests.Join, now: float) -> None:
        rules = Rules().with_options(join.rules or {})
        # A client that was resumed at a solo table may ask for it by name, as for any other.
        if isinstance(self.tables.of(player), SoloTable) and (
            join.solo or join.table == player.table
        ):
            return
        if join.solo:
            self._check_has_no_table(player)
            self.admin.check_kick(player, SOLO_NAME, now)
            self.tables.open_solo(rules, player.source, now).begin(player, join.match, now)
            return
        name = checked_name(join.table, Code.BAD_MESSAGE, "table")
        if join.key:
            self._join_private(player, join, Private(name, join.key), rules, now)
            return
        if self._is_already_at(player, name):
            return
        self._check_has_no_table(player)
        self.admin.check_kick(player, name, now)
        if self.ladder.is_named(name):
            self.ladder.join(player, join.watch, now)
            return
        table = self.tables.find(name)
        if isinstance(table, LadderTable):
            self.admin.check_kick(player, LADDER_TABLE, now)
        if table is None:
            table = self.tables.open(Table, name, join.players, rules, player.source, now)
            table.scoreboard.start(join.match)
        table.join(player, join.watch, join.wait, now)

    def _join_private(
        self, player: Player, join: requests.Join, private: Private, rules: Rules, now: float
    ) -> None:
        own = self.tables.of(player)
        if own and own.private and own.private.key == private.key:
            return
        self._check_has_no_table(player)
        self.admin.check_kick(player, private.name, now)
        table = self.tables.find_private(private.key)
        if table is None:
            table = self.tables.open_private(private, join.players, rules, player.source, now)
            table.scoreboard.start(join.match)
        table.join(player, join.watch, join.wait, now)

    def _check_has_no_table(self, player: Player) -> None:
        table = self.tables.of(player)
        if table or player in self.ladder:
            here = table.title if table else LADDER_TABLE
            raise BadMessage(f"You are at table {here}. Send `leave` first.")

    def _is_already_at(self, player: Player, name: str) -> bool:
        if self.ladder.is_named(name) and self.ladder.takes_part(player):
            return True
        own = self.tables.of(player)
        return own is not None and own is self.tables.find(name)

    def _set_ready(
        self, player: Player, request: requests.Ready | requests.Unready, now: float
    ) -> None:
        if isinstance(request, requests.Unready):
            player.unready()
        elif player.watching:
            raise BadMessage("A watcher cannot be ready. To play, `leave` and `join` again.")
        else:
            player.ready = True
            if request.cut:
                player.cut = request.cut
        if table := self.tables.of(player):
            table.ready_changed(player, now)
        self.ladder.ready_changed(player, now)

    def _serve_at_table(
        self, player: Player, table: Table, request: requests.TableRequest, now: float
    ) -> None:
        if player.at_door and not isinstance(request, requests.Leave):
            raise BadMessage("You are waiting for the table's owner to let you in.")
        if isinstance(request, requests.Back):
            table.wake(player, now)
        elif isinstance(request, requests.Chat):
            self._chat.spend(player, table, request.text, now)
            table.wake(player, now)
            table.chat(player, harmless(request.text), now)
        elif isinstance(request, requests.Leave):
            table.leave(player, now)
            player.tell(Left(table.title))
        elif isinstance(request, requests.ChangeRequest):
            management.serve_change(table, player, request, now)
        else:
            management.serve_owner(table, player, request, now)
