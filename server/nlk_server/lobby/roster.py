"""The players that the host knows, here or away."""

import secrets
from collections.abc import Iterator
from itertools import chain, count, takewhile

from nlk_net.game.shuffle import digest
from nlk_net.sharing import least_wanted
from nlk_net.text import MAX_NAME
from nlk_server.lobby.accounts import GUEST, Accounts
from nlk_server.lobby.names import NameBook
from nlk_server.table.journal import Journal
from nlk_server.table.player import Player, Status
from nlk_server.table.seating import HOUSE_BOT_NAMES

EXPIRY_SECONDS = 6 * 3600
SEATLESS_KEPT = 2000
_PURGE_EVERY = 200
_RESERVED: NameBook[bool] = NameBook()
for _name in HOUSE_BOT_NAMES:
    _RESERVED.add(_name, True)


class Roster:
    def __init__(self, journal: Journal, accounts: Accounts) -> None:
        self._journal = journal
        self._accounts = accounts
        self._by_key: dict[str, Player] = {}
        self._by_account: dict[str, Player] = {}
        self._away: dict[Player, None] = {}  # longest first
        self._purge_at = SEATLESS_KEPT
        self.by_name: NameBook[Player] = NameBook()
        # Thousands of bots may share a name; they must not each count up from 2.
        self._high_suffixes = count(20)

    def __len__(self) -> int:
        return len(self._by_key)

    def __iter__(self) -> Iterator[Player]:
        return iter(self._by_key.values())

    def enrol(self, name: str, bot: bool, account: str | None, now: float) -> tuple[Player, str]:
        """A player and their new token, of which only the hash is kept.

        An account's player who is away comes back. One who is connected keeps the account, and
        the newcomer is a guest.
        """
        token = secrets.token_hex(16)
        known = self._by_account.get(account or "")
        if known and not known.link:
            del self._by_key[known.key]
            self._journal.players[known.key] = None
            known.key = digest(token)
            self._by_key[known.key] = known
            return known, token
        if known or not account:
            account = GUEST + secrets.token_hex(8)
        name = self._free_name(name, account, now)
        player = Player(name, bot, key=digest(token), account=account, enrolled_at=now)
        self.add(player)
        return player, token

    def add(self, player: Player) -> None:
        self._by_key[player.key] = self._by_account[player.account] = player
        self.by_name.add(player.name, player)

    def rename(self, player: Player, now: float) -> None:
        """Give them a suffix, so that their name is free."""
        name = self._free_name(player.name, "", now)
        self.by_name.remove(player.name)
        player.name = name
        self.by_name.add(name, player)
        self._journal.player_changed(player)

    def _free_name(self, wanted: str, account: str, now: float) -> str:
        name, suffixes = wanted, chain(range(2, 20), self._high_suffixes)
        while (
            self.by_name.get(name)
            or _RESERVED.get(name)
            or self._accounts.holder_of(name, now) not in (None, account)
        ):
            suffix = f" {next(suffixes)}"
            name = wanted[: MAX_NAME - len(suffix)].rstrip() + suffix
        return name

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
        del self._by_key[player.key], self._by_account[player.account], self._away[player]
        self.by_name.remove(player.name)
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
