"""The players that the host knows, whether they are connected or away.

A player is found by their key, which is the hash of their token, so a copy of the store lets nobody
resume as them. A player who is away is forgotten after some hours, or sooner if there are too many
such players without a seat.
"""

import re
import secrets
from collections.abc import Iterator, Mapping
from itertools import chain, count, takewhile

from nlk_net.game.shuffle import digest
from nlk_net.protocol.sealing import id_of
from nlk_net.sharing import least_wanted
from nlk_net.text import MAX_NAME
from nlk_server.lobby.accounts import Accounts
from nlk_server.lobby.names import NameBook
from nlk_server.table.journal import Journal
from nlk_server.table.player import GUEST, Player, PlayerRecord
from nlk_server.table.seating import HOUSE_BOT_NAMES

EXPIRY_SECONDS = 6 * 3600
SEATLESS_KEPT = 2000
_PURGE_EVERY = 200  # A purge is slow, so the next one waits until this many more have gone.
_NUMBERED = re.compile(r"(.+) ([1-9][0-9]{0,2})")
_RESERVED: NameBook[bool] = NameBook()
for _name in HOUSE_BOT_NAMES:
    _RESERVED.add(_name, True)


class Roster:
    def __init__(self, journal: Journal, accounts: Accounts) -> None:
        self._journal = journal
        self._accounts = accounts
        self._by_token_id: dict[str, Player] = {}
        self._by_account: dict[str, Player] = {}
        self._away: dict[Player, None] = {}  # Whoever has been away longest comes first.
        self._purge_at = SEATLESS_KEPT
        self.by_name: NameBook[Player] = NameBook()
        # Thousands of bots may share a name, and they must not each count up from 2.
        self._high_suffixes = count(20)

    def __len__(self) -> int:
        return len(self._by_token_id)

    def __iter__(self) -> Iterator[Player]:
        return iter(self._by_token_id.values())

    def restore(
        self, records: Mapping[str, PlayerRecord], alive_at: float, now: float, offset: float
    ) -> dict[str, Player]:
        """Add the stored players, all of them away, and return them by key.

        Those who were connected count as last seen at `alive_at`, which is in the store's time.
        """

        def last_seen(key: str) -> float:
            stored = records[key].last_seen
            return alive_at if stored is None else stored

        for key in sorted(records, key=last_seen):
            player = Player.from_record(key, records[key], now, offset)
            self._add(player)
            self.went(player, min(now, last_seen(key) - offset))
        return {player.key: player for player in self}

    def enrol(self, name: str, bot: bool, account: str | None, now: float) -> tuple[Player, str]:
        """Return a new player and their token. The account, if any, must have no player yet."""
        token = secrets.token_hex(16)
        if account is None:
            account = GUEST + secrets.token_hex(8)
        given = self._free_name(name, account, now)
        player = Player(
            given, bot, key=digest(token), account=account, enrolled_at=now, asked_name=name
        )
        self._add(player)
        return player, token

    def _add(self, player: Player) -> None:
        self._by_token_id[id_of(player.key)] = player
        self._by_account[player.account] = player
        self.by_name.add(player.name, player)

    def renew_token(self, player: Player) -> str:
        """Return a new token for the player, and make the old one invalid."""
        token = secrets.token_hex(16)
        del self._by_token_id[id_of(player.key)]
        self._journal.players[player.key] = None
        player.key = digest(token)
        self._by_token_id[id_of(player.key)] = player
        return token

    def give_account(self, guest: Player, account: str, now: float) -> None:
        """Make a guest the player of an account that has none."""
        del self._by_account[guest.account]
        guest.account = account
        guest.enrolled_at = now  # A kick or a mute then holds by their name, as for any newcomer.
        self._by_account[account] = guest
        self._journal.player_changed(guest)

    def rename(self, player: Player, now: float) -> None:
        """Add a number to the player's name, so that somebody else can have the name."""
        name = self._free_name(player.name, "", now)
        self.by_name.remove(player.name)
        player.name = name
        self.by_name.add(name, player)
        self._journal.player_changed(player)

    def _free_name(self, wanted: str, account: str, now: float) -> str:
        """Return the wanted name, with a number after it if it is not free for this account.

        A name that already ends in a small number gets a higher one in its place.
        """
        name = stem = wanted
        number = 1
        if numbered := _NUMBERED.fullmatch(wanted):
            stem, number = numbered[1], int(numbered[2])
        suffixes = chain(range(number + 1, number + 19), self._high_suffixes)
        while self._is_taken(name, account, now):
            suffix = f" {next(suffixes)}"
            name = stem[: MAX_NAME - len(suffix)].rstrip() + suffix
        return name

    def _is_taken(self, name: str, account: str, now: float) -> bool:
        if self.by_name.get(name) or _RESERVED.get(name):
            return True
        return self._accounts.holder_of(name, now) not in (None, account)

    def find(self, token: str) -> Player | None:
        key = digest(token)
        player = self._by_token_id.get(id_of(key))
        return player if player and player.key == key else None

    def with_token_id(self, token_id: str) -> Player | None:
        return self._by_token_id.get(token_id)

    def of_account(self, account: str) -> Player | None:
        return self._by_account.get(account)

    def came(self, player: Player) -> None:
        self._away.pop(player, None)
        self._journal.player_changed(player)

    def went(self, player: Player, now: float) -> None:
        player.last_seen = now
        self._away[player] = None
        self._journal.player_changed(player)

    def forget(self, player: Player) -> None:
        del self._by_token_id[id_of(player.key)]
        del self._by_account[player.account]
        del self._away[player]
        self.by_name.remove(player.name)
        self._journal.players[player.key] = None
        player.key = ""

    def overdue(self, now: float) -> Iterator[Player]:
        """Yield those who were away too long, and then the least missed of those with no seat.

        The caller must forget each player before it takes the next.
        """
        cutoff = now - EXPIRY_SECONDS
        expired = list(takewhile(lambda player: player.last_seen <= cutoff, self._away))
        yield from expired
        if len(self._away) > self._purge_at:
            seatless = [player for player in self._away if not player.seated]
            # There are two groups, so that those who never moved cannot push out those who did.
            yield from _least_missed([player for player in seatless if not player.moves])
            yield from _least_missed([player for player in seatless if player.moves])
            self._purge_at = len(self._away) + _PURGE_EVERY
        # The mark follows the number down again, when players come back or expire.
        self._purge_at = min(self._purge_at, max(len(self._away) + _PURGE_EVERY, SEATLESS_KEPT))


def _least_missed(players: list[Player]) -> list[Player]:
    return least_wanted(
        players, SEATLESS_KEPT, lambda player: player.moves, lambda player: player.source
    )
