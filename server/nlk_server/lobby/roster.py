"""The players that the host knows, here or away."""

import secrets
from collections.abc import Iterator
from itertools import chain, count, takewhile

from nlk_net.game.shuffle import digest
from nlk_net.protocol.errors import Code
from nlk_net.text import MAX_NAME
from nlk_server.lobby.names import NameBook, checked_name
from nlk_server.sharing import least_wanted
from nlk_server.table.journal import Journal
from nlk_server.table.player import Player, Status
from nlk_server.table.seating import HOUSE_BOT_NAMES

EXPIRY_SECONDS = 6 * 3600
SEATLESS_KEPT = 2000
_PURGE_EVERY = 200


class Roster:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._by_key: dict[str, Player] = {}
        self._away: dict[Player, None] = {}  # longest first
        self._purge_at = SEATLESS_KEPT
        self._names: NameBook[bool] = NameBook()
        for name in HOUSE_BOT_NAMES:
            self._names.add(name, True)
        # Thousands of bots may share a name; they must not each count up from 2.
        self._high_suffixes = count(20)

    def __len__(self) -> int:
        return len(self._by_key)

    def enrol(self, name: str, bot: bool) -> tuple[Player, str]:
        """A new player and their token, of which only the hash is kept."""
        name = wanted = checked_name(name, Code.BAD_NAME, "name")
        suffixes = chain(range(2, 20), self._high_suffixes)
        while self._names.get(name):
            suffix = f" {next(suffixes)}"
            name = wanted[: MAX_NAME - len(suffix)].rstrip() + suffix
        token = secrets.token_hex(16)
        player = Player(name, bot, key=digest(token))
        self.add(player)
        return player, token

    def add(self, player: Player) -> None:
        self._by_key[player.key] = player
        self._names.add(player.name, True)

    def find(self, token: str) -> Player | None:
        return self._by_key.get(digest(token))

    def came(self, player: Player) -> None:
        self._away.pop(player, None)
        self._journal.player_changed(player)

    def went(self, player: Player, now: float) -> None:
        player.last_seen = now
        self._away[player] = None
        self._journal.player_changed(player)

    def forget(self, player: Player) -> None:
        del self._by_key[player.key], self._away[player]
        self._names.remove(player.name)
        self._journal.players[player.key] = None
        player.key = ""

    def overdue(self, now: float) -> Iterator[Player]:
        """Who to forget: those away for too long, then the least missed of those with no seat."""
        yield from list(takewhile(lambda p: p.last_seen <= now - EXPIRY_SECONDS, self._away))
        if len(self._away) > self._purge_at:
            seatless = [p for p in self._away if p.status not in (Status.SEATED, Status.DOZING)]
            visitors = [player for player in seatless if not player.moves]
            players = [player for player in seatless if player.moves]
            # Counted apart, so that those who never moved cannot push out those who did.
            for some in (visitors, players):
                yield from least_wanted(some, SEATLESS_KEPT, lambda p: p.moves, lambda p: p.source)
            self._purge_at = len(self._away) + _PURGE_EVERY
        self._purge_at = min(self._purge_at, max(len(self._away) + _PURGE_EVERY, SEATLESS_KEPT))
