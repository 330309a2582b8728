"""The ladder: those who are ready are seated with others near their rating, game after game.

They wait at no table, so nothing about them is stored, and one who resumes joins again. Each game
has a table of its own, which closes at its end.
"""

import math
from dataclasses import dataclass
from itertools import count
from random import Random

from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.limits import LADDER_TABLE
from nlk_net.protocol.replies import Left, TableInfo
from nlk_net.sharing import LOOPBACK
from nlk_server.lobby.accounts import Accounts
from nlk_server.lobby.registry import TableRegistry
from nlk_server.settings import Settings
from nlk_server.table.player import Player, Status
from nlk_server.table.table import Table

GATHER_SECONDS = 0.1  # so that games which end together mix their players
FILL_SECONDS = 2
PAUSED_SECONDS = 30  # then bots finish a game whose players are all away
_MIXING = 150  # rating points of noise


@dataclass
class _Waiting:
    watches: bool
    last_game: str = ""
    ready_since: float = math.inf


class Ladder:
    def __init__(self, settings: Settings, tables: TableRegistry, accounts: Accounts) -> None:
        self.deadline = math.inf  # when to call `tick`
        self._settings, self._tables, self._accounts = settings, tables, accounts
        self._size = settings.players or MIN_PLAYERS
        self._waiting: dict[Player, _Waiting] = {}
        self._numbers, self._random = count(1), Random(settings.seed and ascii(settings.seed))
        tables.ladder_game_over = self._game_over

    def __contains__(self, player: Player) -> bool:
        return player in self._waiting

    def is_named(self, table: str) -> bool:
        return self._settings.ladder and table.casefold() == LADDER_TABLE

    def join(self, player: Player, watch: bool, now: float, last_game: str = "") -> None:
        watchers = sum(waiting.watches for waiting in self._waiting.values()) if watch else 0
        if watchers >= self._settings.limits.watchers and not last_game:
            raise Refusal(Code.TOO_MANY_WATCHERS, "The ladder takes no more watchers.")
        self._waiting[player] = _Waiting(watch, last_game)
        # As `playing`, so that a client knows that its cut will meet a later secret.
        rules, queue = self._settings.rules.options(), () if watch else (player.name,)
        player.tell(
            TableInfo(LADDER_TABLE, (), rules, True, "", size=self._size, queue=queue, ladder=True)
        )
        self.ready_changed(player, now)

    def leave(self, player: Player) -> None:
        self._waiting.pop(player, None)

    def ready_changed(self, player: Player, now: float) -> None:
        if waiting := self._waiting.get(player):
            is_ready = player.ready and not waiting.watches
            waiting.ready_since = min(waiting.ready_since, now) if is_ready else math.inf
            self._wake_at(waiting.ready_since + GATHER_SECONDS)

    def tick(self, now: float) -> None:
        if now < self.deadline:
            return
        self.deadline, waiting, size = math.inf, self._waiting, self._size
        ready = [player for player in waiting if waiting[player].ready_since < math.inf]
        ready.sort(key=lambda player: waiting[player].ready_since)
        whole = len(ready) // size * size
        seated = sorted(
            ready[:whole], key=lambda p: self._accounts.rating(p) + self._random.gauss(0, _MIXING)
        )
        others_play = any(table.ladder for table in self._tables.by_name.values())
        for group in [*(seated[at : at + size] for at in range(0, whole, size)), ready[whole:]]:
            last_games = {waiting[player].last_game for player in group}
            same_company = len(last_games) == 1 and "" not in last_games and others_play
            due = min((waiting[player].ready_since for player in group), default=math.inf)
            due += FILL_SECONDS if len(group) < size or same_company else 0
            self._start(group, now) if due <= now else self._wake_at(due)

    def sweep(self, now: float) -> None:
        for table in [table for table in self._tables.by_name.values() if table.ladder]:
            if table.paused_at is not None and now - table.paused_at >= PAUSED_SECONDS:
                table.play_out(now)
                table.advance(now)

    def _wake_at(self, moment: float) -> None:
        if moment < self.deadline:
            self.deadline = moment
            self._tables.wake()

    def _start(self, group: list[Player], now: float) -> None:
        names = (f"{LADDER_TABLE} {number}" for number in self._numbers)
        name = next(name for name in names if not self._tables.find(name))
        try:
            table = self._tables.open(name, self._size, self._settings.rules, LOOPBACK, now)
        except Refusal:  # the host has no room for a table
            self._wake_at(now + FILL_SECONDS)
            return
        table.join_ladder()
        self._random.shuffle(group)
        watchers = [player for player, waiting in self._waiting.items() if waiting.watches]
        for player in [*group, *watchers]:
            status = Status.WATCHING if self._waiting.pop(player).watches else Status.QUEUED
            table.put(player, status, now)
        table.seating.settle(now)
        table.seating.go_on_without_the_unready(now)
        table.advance(now)

    def _game_over(self, table: Table, now: float) -> None:
        assert table.deals.last
        for player in list(table.seating.clients()):
            watches, ready, cut = player.watching, player.ready, player.cut
            table.release(player)
            if player.link and self._settings.ladder:
                player.ready, player.cut = ready, cut
                self.join(player, watches, now, table.deals.last.setup.game)
            else:
                player.tell(Left(table.name, "closed"))
