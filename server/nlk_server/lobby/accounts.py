"""Whose results are whose: games, losses and ratings, for this evening and for all time.

A client that proves a key has a lasting account, and so has each level of house bot. Any other
player has one only for the evening. An account is made when its first game ends.

A lasting account holds the name under which it last played, so that nobody else can take it, until
it has not played for half a year.

A key belongs to one device, and an account begins with the id of its first device's key. Once it
has got a second device it lists them all, and from then on only that list says whose it is.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from nlk_net.game.events import Dealt, Ended, Event
from nlk_net.game.shuffle import digest
from nlk_net.protocol.limits import LADDER_GAMES_SHOWN, RESULTS_TOLD, ROWS_PER_PAGE
from nlk_net.protocol.replies import GameResult, LadderGame, Standing, Standings
from nlk_net.sharing import LOOPBACK, least_wanted
from nlk_server.lobby.names import NameBook
from nlk_server.lobby.ratings import Rating, after_game
from nlk_server.table.journal import Journal
from nlk_server.table.player import GUEST, Player
from nlk_server.table.table import Table

EVENING_SECONDS = 6 * 3600  # A pause this long ends a player's evening.
NAME_HELD_SECONDS = 180 * 24 * 3600
LASTING_KEPT = 20_000
GUESTS_KEPT = 5_000
# An account's id begins with one of these, or with `GUEST`.
KEY = "key "
LEVEL = "level "
_FIRST_RATING = Rating()
# A ranking with this many rows is slow to sort, so it is used again for some seconds.
_LONG_RANKING = 1000
_RANKING_KEPT_SECONDS = 10


class Device(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A browser or a data folder that can sign in as an account."""

    id: str  # It is `KEY` and a hash of the public key.
    label: str = ""
    used_at: float = 0  # The moment is in the store's time.


class Account(msgspec.Struct, omit_defaults=True, gc=False):
    """One player's games, losses and rating.

    An account is stored as it is, so add only fields with defaults.
    """

    name: str
    bot: bool
    games: int = 0
    losses: int = 0
    rating: float = _FIRST_RATING.value
    uncertainty: float = _FIRST_RATING.uncertainty
    evening: int = 0  # The next two fields count for this evening.
    games_tonight: int = 0
    losses_tonight: int = 0
    played_at: float = 0  # The moment is in the store's time.
    source: str = LOOPBACK
    holds_name: bool = False
    ladder_games: int = 0
    ladder_losses: int = 0
    results: tuple[GameResult, ...] = ()  # A person's latest games are kept, the oldest first.
    # The latest to sign in comes last. With None, the only device is the one that began it.
    devices: tuple[Device, ...] | None = None
    progress: str = ""  # The player's client has written it, and gives it a version of its own.
    ladder_rating: Rating | None = None  # Only the ladder's games move it.
    ladder_timeouts: int = 0
    ladder_latest: tuple[LadderGame, ...] = ()  # The latest comes first.

    def count_game(self, *, lost: bool) -> None:
        self.games += 1
        self.games_tonight += 1
        if lost:
            self.losses += 1
            self.losses_tonight += 1


class _Ranking(NamedTuple):
    made_at: float
    rows: list[Standing]


class Accounts:
    def __init__(self, journal: Journal) -> None:
        self.evening = 0  # `--fresh` begins the next one.
        self._journal = journal
        self._offset = 0.0  # The offset is the store's time minus the host's.
        self._lasting: dict[str, Account] = {}
        self._guests: dict[str, Account] = {}  # Whoever played longest ago comes first.
        # Each name that is held leads to its account's key.
        self._names: NameBook[str] = NameBook()
        self._by_device: dict[str, str] = {}  # Each listed device leads to its account's key.
        # The key is the pair of `all_time` and `ladder`.
        self._rankings: dict[tuple[bool, bool], _Ranking] = {}

    def restore(self, accounts: Mapping[str, Account], evening: int, offset: float) -> None:
        self.evening = evening
        self._offset = offset
        for key in sorted(accounts, key=lambda key: accounts[key].played_at):
            account = accounts[key]
            self._group_of(key)[key] = account
            if account.ladder_games and account.ladder_rating is None:
                # An earlier release had one rating for the ladder and all other tables.
                account.ladder_rating = _host_rating(account)
            if account.holds_name:
                self._names.add(account.name, key)
            for device in account.devices or ():
                self._by_device[device.id] = key

    def get(self, key: str) -> Account | None:
        return self._group_of(key).get(key)

    def ladder_rating(self, player: Player) -> Rating:
        account = self.get(player.account)
        return _ladder_rating(account) if account else _FIRST_RATING

    def holder_of(self, name: str, now: float) -> str | None:
        """Return the key of the account that still holds this name, or None."""
        key = self._names.get(name)
        if key is None or self._idle_seconds(self._lasting[key], now) >= NAME_HELD_SECONDS:
            return None
        return key

    def release(self, name: str) -> bool:
        """Free a name, and return whether it was held. The account keeps its results."""
        key = self._names.get(name)
        if key is None:
            return False
        account = self._lasting[key]
        self._names.remove(account.name)
        account.holds_name = False
        self._journal.accounts[key] = None
        return True

    def device_id(self, key_hash: str) -> str:
        """Return the id of the device whose public key has this hash.

        An account's key is the id of its first device. So a first device that has been removed
        from its account needs another id, with which it begins another account.
        """
        device_id = key_hash
        while device_id not in self._by_device:
            account = self.get(device_id)
            if account is None or account.devices is None:
                break
            device_id = KEY + digest(device_id)[:32]
        return device_id

    def key_for(self, device_id: str) -> str:
        """Return the key of the account that this device signs in as, which may not exist yet."""
        return self._by_device.get(device_id, device_id)

    def set_devices(self, key: str, devices: Sequence[Device]) -> None:
        account = self._lasting[key]
        for device in account.devices or ():
            del self._by_device[device.id]
        account.devices = tuple(devices)
        for device in devices:
            self._by_device[device.id] = key
        self._journal.accounts[key] = None

    def store_time(self, now: float) -> float:
        return now + self._offset

    def add_game(self, players: Sequence[Player], loser: int | None, now: float) -> None:
        for seat, player in enumerate(players):
            self._note_playing(player, now).count_game(lost=seat == loser)
        if loser is None:
            return
        seats, accounts = self._seated(players)
        before = {key: _host_rating(account) for key, account in accounts.items()}
        for key, rating in after_game(before, seats, seats[loser]).items():
            accounts[key].rating = rating.value
            accounts[key].uncertainty = rating.uncertainty

    def count_for_ladder(
        self, game: str, players: Sequence[Player], loser: int | None, timed_out: Collection[int]
    ) -> None:
        """Count a game that has just been added for the ladder too. `timed_out` holds seats."""
        seats, accounts = self._seated(players)
        ratings = {key: _ladder_rating(account) for key, account in accounts.items()}
        if loser is not None:
            ratings = after_game(ratings, seats, seats[loser])
        for key, account in accounts.items():
            lost = loser is not None and seats[loser] == key
            late = any(seats[seat] == key for seat in timed_out)
            account.ladder_rating = ratings[key]
            account.ladder_games += seats.count(key)
            account.ladder_losses += lost
            account.ladder_timeouts += late
            earlier = account.ladder_latest[: LADDER_GAMES_SHOWN - 1]
            account.ladder_latest = (LadderGame(game, lost, late), *earlier)

    def add_unrated_game(self, players: Sequence[Player], now: float) -> None:
        """See that the clients of a game have accounts to keep it with, but count it nowhere."""
        for player in players:
            if player.level is None:
                self._note_playing(player, now)

    def keep_progress(self, player: Player, text: str, now: float) -> None:
        account = self.get(player.account) or self._note_playing(player, now)
        account.progress = text
        self._journal.accounts[player.account] = None

    def keep_results(
        self, players: Sequence[Player], table: Table, events: Sequence[Event]
    ) -> None:
        """Note how a game that has just been added ended, for people who may have missed it."""
        dealt, ended = events[0], events[-1]
        assert isinstance(dealt, Dealt)
        assert isinstance(ended, Ended)
        for seat, player in enumerate(players):
            account = self.get(player.account)
            if player.bot or account is None:
                continue
            result = GameResult(dealt.game, seat, ended.reason, ended.loser)
            is_away = player.link is None or player.table != table.name or player.watching
            if is_away and player.last_moved_in != dealt.game:
                result = replace(result, table=table.title, dealt=dealt)
            earlier = list(account.results[1 - RESULTS_TOLD :])
            if earlier and earlier[-1].dealt:
                # A deal takes much room, and they have been back since that one.
                earlier[-1] = replace(earlier[-1], table=None, dealt=None)
            account.results = (*earlier, result)

    def results(self, player: Player) -> tuple[GameResult, ...]:
        account = self.get(player.account)
        return account.results if account else ()

    def page(self, offset: int, now: float, *, all_time: bool, ladder: bool = False) -> Standings:
        ranking = self._rankings.get((all_time, ladder))
        if (
            ranking is None
            or len(ranking.rows) < _LONG_RANKING
            or now - ranking.made_at > _RANKING_KEPT_SECONDS
        ):
            ranking = _Ranking(now, self._rows(now, all_time=all_time, ladder=ladder))
            self._rankings[all_time, ladder] = ranking
        rows = tuple(ranking.rows[offset : offset + ROWS_PER_PAGE])
        return Standings(rows, len(ranking.rows), all_time, ladder)

    def tonight(self, now: float) -> list[Standing]:
        """Return this evening's standings, with the evening's loser last."""
        played = [
            account
            for account in self._all()
            if account.games_tonight and self._played_tonight(account, now)
        ]
        played.sort(key=lambda account: (account.losses_tonight, -account.games_tonight))
        return [_row(account, account.games_tonight, account.losses_tonight) for account in played]

    def sweep(self, now: float) -> None:
        """Drop the guests whose evening is over, and the accounts past the limits."""
        while self._guests:
            key, oldest = next(iter(self._guests.items()))
            if len(self._guests) <= GUESTS_KEPT and self._played_tonight(oldest, now):
                break
            self._drop(key)
        lasting = self._lasting
        # Choosing among them is slow, so it waits until there are a hundredth too many.
        if len(lasting) > LASTING_KEPT + LASTING_KEPT // 100:
            unwanted = least_wanted(
                lasting,
                LASTING_KEPT,
                lambda key: lasting[key].games,
                lambda key: lasting[key].source,
            )
            for key in unwanted:
                self._drop(key)

    def _rows(self, now: float, *, all_time: bool, ladder: bool) -> list[Standing]:
        if ladder:
            entrants = [account for account in self._all() if account.ladder_games]
            entrants.sort(key=lambda account: _rank(_ladder_rating(account)))
            return [_ladder_row(account) for account in entrants]
        if all_time:
            ranked = [account for account in self._lasting.values() if account.games]
            ranked.sort(key=lambda account: _rank(_host_rating(account)))
            return [_row(account, account.games, account.losses) for account in ranked]
        return self.tonight(now)

    def _seated(self, players: Sequence[Player]) -> tuple[list[str], dict[str, Account]]:
        """Return the key for each seat, and the accounts by key. House bots may share one."""
        seats = [account_key(player) for player in players]
        return seats, {key: self._group_of(key)[key] for key in seats}

    def _note_playing(self, player: Player, now: float) -> Account:
        """Return the account for a player's finished game, made or brought up to date."""
        key = account_key(player)
        name = f"{player.level} bot" if player.level else player.name
        group = self._group_of(key)
        # It is taken out and put back, which makes it the last in the order.
        account = group.pop(key, None)
        if account is None:
            account = Account(name, player.bot)
        group[key] = account
        if not self._played_tonight(account, now):
            account.evening = self.evening
            account.games_tonight = 0
            account.losses_tonight = 0
        if key.startswith(KEY):
            self._claim_name(key, account, name, now)
        account.name = name
        account.source = player.source
        account.played_at = self.store_time(now)
        self._journal.accounts[key] = None
        return account

    def _claim_name(self, key: str, account: Account, name: str, now: float) -> None:
        """Have the account hold this name in place of its old one, unless another holds it."""
        if account.holds_name:
            if account.name == name:
                return
            self.release(account.name)
        if self.holder_of(name, now) is None:
            self.release(name)  # An account whose hold has lapsed may still have it.
            self._names.add(name, key)
            account.holds_name = True

    def _drop(self, key: str) -> None:
        group = self._group_of(key)
        if group[key].holds_name:
            self.release(group[key].name)
        if group[key].devices:
            self.set_devices(key, ())
        del group[key]
        self._journal.accounts[key] = None

    def _played_tonight(self, account: Account, now: float) -> bool:
        recently = self._idle_seconds(account, now) < EVENING_SECONDS
        return recently and account.evening == self.evening

    def _idle_seconds(self, account: Account, now: float) -> float:
        return self.store_time(now) - account.played_at

    def _all(self) -> list[Account]:
        return [*self._lasting.values(), *self._guests.values()]

    def _group_of(self, key: str) -> dict[str, Account]:
        return self._guests if key.startswith(GUEST) else self._lasting


def account_key(player: Player) -> str:
    """Return the key of the account for which this player's games count."""
    return f"{LEVEL}{player.level}" if player.level else player.account


def _host_rating(account: Account) -> Rating:
    return Rating(account.rating, account.uncertainty)


def _ladder_rating(account: Account) -> Rating:
    return account.ladder_rating or _FIRST_RATING


def _rank(rating: Rating) -> float:
    """Return a key that sorts the best first. Uncertainty counts against a lucky newcomer."""
    return 2 * rating.uncertainty - rating.value


def _row(account: Account, games: int, losses: int) -> Standing:
    rating, uncertainty = round(account.rating), round(account.uncertainty)
    return Standing(account.name, games, losses, account.bot, rating, uncertainty)


def _ladder_row(account: Account) -> Standing:
    rating = _ladder_rating(account)
    return Standing(
        name=account.name,
        games=account.ladder_games,
        losses=account.ladder_losses,
        bot=account.bot,
        rating=round(rating.value),
        uncertainty=round(rating.uncertainty),
        timeouts=account.ladder_timeouts,
        latest=account.ladder_latest,
    )
