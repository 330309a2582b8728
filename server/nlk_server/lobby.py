"""The whole host without its sockets: frames and the time go in, frames and a deadline come out."""

import secrets
from typing import assert_never

from nlk_net.game import BadRule, Rules
from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage, decode_request
from nlk_net.protocol.errors import FATAL, Code, Refusal
from nlk_net.protocol.framing import frame
from nlk_net.protocol.limits import PROTOCOL
from nlk_net.protocol.message import wire_type
from nlk_net.protocol.replies import Error, Left, Pong, Welcome
from nlk_net.text import harmless
from nlk_server.names import checked_name
from nlk_server.player import Link, Player
from nlk_server.roster import Roster
from nlk_server.settings import Settings
from nlk_server.table import Table, stale_turn
from nlk_server.tables import Tables


class Lobby:
    def __init__(self, settings: Settings) -> None:
        self.roster = Roster()
        self.tables = Tables(settings)

    @property
    def deadline(self) -> float:
        """When to call `tick`."""
        return self.tables.deadline

    def tick(self, now: float) -> None:
        while table := self.tables.pop_due(now):
            table.advance(now)
            self.tables.review(table)

    def receive(self, link: Link, body: bytes, now: float) -> None:
        try:
            request = decode_request(body)
        except Refusal as refusal:
            refuse(link, refusal, refusal.re if isinstance(refusal, BadMessage) else None)
            return
        try:
            self._serve(link, request, now)
        except Refusal as refusal:
            refuse(link, refusal, wire_type(type(request)))
        except BadRule as error:
            refuse(link, BadMessage(f"Bad `rules`. {error}"), wire_type(type(request)))

    def disconnect(self, link: Link, now: float) -> None:
        if player := link.player:
            link.player = player.link = None
            self.roster.forget(player)
            if table := player.table:
                table.leave(player, now)
                self.tables.review(table)

    def _serve(self, link: Link, request: requests.Request, now: float) -> None:
        player = link.player
        if isinstance(request, requests.Ping):
            link.send(frame(Pong()))
        elif isinstance(request, requests.ListTables):
            link.send(frame(self.tables.page(request.offset)))
        elif isinstance(request, requests.Hello):
            self._hello(link, request)
        elif player is None:
            raise BadMessage("Send `hello` first.")
        elif isinstance(request, requests.Join):
            self._join(player, request, now)
        elif isinstance(request, requests.Ready | requests.Unready):
            self._set_ready(player, request, now)
        elif table := player.table:
            self._serve_at_table(player, table, request, now)
            self.tables.review(table)
        elif isinstance(request, requests.Move):
            raise stale_turn()
        else:
            raise BadMessage("You are at no table. Send `join` first.")

    def _hello(self, link: Link, hello: requests.Hello) -> None:
        if link.player:
            raise BadMessage("You have already said `hello`.")
        if hello.protocol < PROTOCOL:
            raise Refusal(Code.UNSUPPORTED_PROTOCOL, f"This host speaks protocol {PROTOCOL}.")
        if hello.token:
            raise Refusal(Code.BAD_TOKEN, "That token is not known. Say `hello` without it.")
        player = link.player = self.roster.enrol(hello.name, hello.bot)
        player.link = link
        player.tell(Welcome(PROTOCOL, player.name, secrets.token_hex(16)))

    def _join(self, player: Player, join: requests.Join, now: float) -> None:
        rules = Rules().with_options(join.rules or {})
        name = checked_name(join.table, Code.BAD_MESSAGE, "table")
        if player.table:
            if self.tables.find(name) is not player.table:
                raise BadMessage(f"You are at table {player.table.name}. Send `leave` first.")
            return
        table = self.tables.find(name) or self.tables.open(name, join.players, rules)
        table.join(player, join.watch, now)
        self.tables.review(table)

    def _set_ready(
        self, player: Player, request: requests.Ready | requests.Unready, now: float
    ) -> None:
        table = player.table
        if isinstance(request, requests.Unready):
            player.unready()
        elif table and player in table.seating.watchers:
            raise BadMessage("A watcher cannot be ready. To play, `leave` and `join` again.")
        else:
            player.ready = True
            player.cut = request.cut or player.cut
        if table:
            table.advance(now)
            self.tables.review(table)

    def _serve_at_table(
        self, player: Player, table: Table, request: requests.TableRequest, now: float
    ) -> None:
        match request:
            case requests.Move(turn, move):
                table.move(player, turn, move, now)
            case requests.Chat(text):
                table.chat(player, harmless(text))
            case requests.AddBot(level):
                table.add_bot(player, level, now)
            case requests.RemoveBot(seat):
                table.remove_bot(player, seat, now)
            case requests.Configure(players, any_size, rules):
                size = players or (None if any_size else table.seating.size)
                table.configure(player, size, rules or {}, now)
            case requests.Leave():
                table.leave(player, now)
                player.tell(Left(table.name))
            case _:
                assert_never(request)


def refuse(link: Link, refusal: Refusal, re: str | None = None) -> None:
    link.send(frame(Error(refusal.code, harmless(refusal.message), re)))
    if refusal.code in FATAL:
        link.close()
