"""The ladder, which seats those who are ready with others near their rating, game after game.

Entrants wait here, at no table. So nothing about them is stored, and one who resumes has to join
again. Each game gets a `LadderTable` of its own, which closes at the game's end, and its players
then wait here again.

A whole group starts at once. A group that is short waits a moment for more entrants, and then
house bots fill it up. So does a group that has just played together while other games are running,
since it may then get new opponents.
"""

import math
from dataclasses import dataclass
from itertools import count
from random import Random

from nlk_net.game.cards import MIN_PLAYERS
from nlk_net.protocol import requests
from nlk_net.protocol.decoding import BadMessage
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.limits import LADDER_TABLE
from nlk_net.protocol.replies import Left, TableInfo
from nlk_net.sharing import LOOPBACK
from nlk_server.lobby.accounts import Accounts
from nlk_server.lobby.ratings import Rating
from nlk_server.lobby.registry import TableRegistry
from nlk_server.settings import Settings
from nlk_server.table.ladder_table import LadderTable
from nlk_server.table.player import Player

GATHER_SECONDS = 0.1  # Games that end within this time mix their players.
FILL_SECONDS = 2
PAUSED_SECONDS = 30  # After this long, bots finish a game whose players are all away.
_RATING_NOISE = 150  # Without it, the same neighbours in rating would always meet.
# The noise grows by this many times a rating's uncertainty. Entrants who were sorted by their early
# luck would meet only each other, and their ratings would stay wrong together.
_NOISE_PER_UNCERTAINTY = 10


@dataclass
class _Entrant:
    watches: bool
    last_game: str | None
    ready_since: float = math.inf


def seating_order(rating: Rating, random: Random) -> float:
    """Return a number near the rating. Entrants whose numbers are neighbours sit together."""
    return random.gauss(rating.value, _RATING_NOISE + _NOISE_PER_UNCERTAINTY * rating.uncertainty)


class Ladder:
    def __init__(self, settings: Settings, tables: TableRegistry, accounts: Accounts) -> None:
        self.deadline = math.inf  # `tick` must be called at this time.
        self._settings = settings
        self._tables = tables
        self._accounts = accounts
        self._size = settings.players or MIN_PLAYERS
        self._waiting: dict[Player, _Entrant] = {}
        self._table_numbers = count(1)
        self._random = Random(None if settings.seed is None else ascii(settings.seed))
        tables.on_ladder_game_over = self._game_over

    def __contains__(self, player: Player) -> bool:
        """Return whether the player is waiting for a game."""
        return player in self._waiting

    def takes_part(self, player: Player) -> bool:
        """Return whether the player is waiting for a game of the ladder, or is at one."""
        return player in self._waiting or isinstance(self._tables.of(player), LadderTable)

    def is_named(self, table: str) -> bool:
        """Return whether joining this table means joining the ladder."""
        return self._settings.ladder and table.casefold() == LADDER_TABLE

    def join(self, player: Player, watch: bool, now: float) -> None:
        if watch and len(self._watchers()) >= self._settings.limits.watchers:
            raise Refusal(Code.TOO_MANY_WATCHERS, "The ladder takes no more watchers.")
        self._add(player, _Entrant(watch, last_game=None), now)

    def leave(self, player: Player) -> None:
        self._waiting.pop(player, None)

    def serve_waiting(self, player: Player, request: requests.TableRequest) -> None:
        """Serve a request that is meant for a table. Somebody who is waiting can only leave."""
        if not isinstance(request, requests.Leave):
            raise BadMessage("You are waiting for a game of the ladder, at no table yet.")
        self.leave(player)
        player.unready()
        player.tell(Left(LADDER_TABLE))

    def ready_changed(self, player: Player, now: float) -> None:
        entrant = self._waiting.get(player)
        if entrant is None:
            return
        if player.ready and not entrant.watches:
            entrant.ready_since = min(entrant.ready_since, now)
            self._wake_at(entrant.ready_since + GATHER_SECONDS)
        else:
            entrant.ready_since = math.inf

    def tick(self, now: float) -> None:
        if now < self.deadline:
            return
        self.deadline = math.inf
        others_play = bool(self._running_tables())
        for group in self._groups():
            due = min(self._waiting[player].ready_since for player in group)
            if len(group) < self._size or (others_play and self._played_together(group)):
                due += FILL_SECONDS
            if due <= now:
                self._start(group, now)
            else:
                self._wake_at(due)

    def sweep(self, now: float) -> None:
        for table in self._running_tables():
            if table.unattended_for(PAUSED_SECONDS, now):
                table.play_out(now)
                table.advance(now)

    def _add(self, player: Player, entrant: _Entrant, now: float) -> None:
        self._waiting[player] = entrant
        info = TableInfo(
            table=LADDER_TABLE,
            players=(),
            rules=self._settings.rules.options(),
            playing=True,  # From this a client knows that its cut will meet a later secret.
            commitment="",
            size=self._size,
            queue=() if entrant.watches else (player.name,),
            ladder=True,
        )
        player.tell(info)
        self.ready_changed(player, now)

    def _groups(self) -> list[list[Player]]:
        """Return those who are ready, in groups by rating. The latest may form a short group."""
        waiting, size = self._waiting, self._size
        ready = [player for player in waiting if waiting[player].ready_since < math.inf]
        ready.sort(key=lambda player: waiting[player].ready_since)
        in_whole_groups = len(ready) - len(ready) % size
        by_rating = sorted(ready[:in_whole_groups], key=self._noisy_rating)
        groups = [by_rating[start : start + size] for start in range(0, in_whole_groups, size)]
        if left_over := ready[in_whole_groups:]:
            groups.append(left_over)
        return groups

    def _noisy_rating(self, player: Player) -> float:
        return seating_order(self._accounts.ladder_rating(player), self._random)

    def _played_together(self, group: list[Player]) -> bool:
        last_games = {self._waiting[player].last_game for player in group}
        return len(last_games) == 1 and None not in last_games

    def _watchers(self) -> list[Player]:
        return [player for player, entrant in self._waiting.items() if entrant.watches]

    def _running_tables(self) -> list[LadderTable]:
        return [table for table in self._tables.by_name.values() if isinstance(table, LadderTable)]

    def _wake_at(self, moment: float) -> None:
        if moment < self.deadline:
            self.deadline = moment
            self._tables.wake()

    def _start(self, group: list[Player], now: float) -> None:
        candidates = (f"{LADDER_TABLE} {number}" for number in self._table_numbers)
        name = next(name for name in candidates if not self._tables.find(name))
        rules = self._settings.rules
        try:
            table = self._tables.open(LadderTable, name, self._size, rules, LOOPBACK, now)
        except Refusal:  # The host has no room for another table.
            self._wake_at(now + FILL_SECONDS)
            return
        self._random.shuffle(group)
        watchers = self._watchers()
        for player in group + watchers:
            del self._waiting[player]
        table.begin(group, watchers, now)

    def _game_over(self, table: LadderTable, now: float) -> None:
        """Take everybody off the table, which then closes. Those who are connected wait again."""
        assert table.deals.last
        for player in list(table.seating.clients()):
            entrant = _Entrant(player.watching, last_game=table.deals.last.setup.game)
            ready, cut = player.ready, player.cut
            table.release(player)
            # A game from the store may end on a host that no longer runs a ladder.
            if player.link and self._settings.ladder:
                # What they sent during the game was meant for their next one.
                player.ready, player.cut = ready, cut
                self._add(player, entrant, now)
            else:
                player.tell(Left(table.name, "closed"))
