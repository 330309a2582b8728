"""Whose results are whose: games, losses and ratings, for this evening and for all time.

A client that proves a key has a lasting account, and so has each level of house bot. Any other
player has one only for the evening.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from statistics import fmean
from typing import TYPE_CHECKING

import msgspec

from nlk_net.game.shuffle import digest
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.limits import ROWS_PER_PAGE
from nlk_net.protocol.replies import Challenge, Standing, Standings
from nlk_net.protocol.requests import Prove
from nlk_net.sharing import LOOPBACK, least_wanted
from nlk_server.lobby.names import NameBook
from nlk_server.table.journal import Journal
from nlk_server.table.player import Player

if TYPE_CHECKING:
    from openskill.models import PlackettLuce

EVENING_SECONDS = 6 * 3600  # a pause this long ends a player's evening
NAME_HELD_SECONDS = 180 * 24 * 3600
LASTING_KEPT = 20_000
GUESTS_KEPT = 5_000
GUEST, KEY, LEVEL = "guest ", "key ", "level "  # how an account's id begins
_FIRST_RATING, _FIRST_UNCERTAINTY = 1500.0, 500.0
_SLOW_TO_SORT = 1000


class Account(msgspec.Struct, omit_defaults=True, gc=False):
    """It is stored as it is, so add only fields with defaults."""

    name: str
    bot: bool
    games: int = 0
    losses: int = 0
    rating: float = _FIRST_RATING
    uncertainty: float = _FIRST_UNCERTAINTY
    evening: int = 0  # that the next two count for
    games_tonight: int = 0
    losses_tonight: int = 0
    played_at: float = 0  # in the store's time
    source: str = LOOPBACK
    holds_name: bool = False
    ladder_games: int = 0
    ladder_losses: int = 0


class Accounts:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.evening = 0  # `--fresh` begins the next
        self.offset = 0.0  # the store's time, less the host's
        self._lasting: dict[str, Account] = {}
        self._guests: dict[str, Account] = {}  # the one who played longest ago comes first
        self._names: NameBook[str] = NameBook()
        self._sorted: dict[tuple[bool, bool], tuple[float, list[Standing]]] = {}

    def get(self, key: str) -> Account | None:
        return self._kind(key).get(key)

    def rating(self, player: Player) -> float:
        account = self.get(player.account)
        return account.rating if account else _FIRST_RATING

    def add(self, key: str, account: Account) -> None:
        self._kind(key)[key] = account
        if account.holds_name:
            self._names.add(account.name, key)

    def holder_of(self, name: str, now: float) -> str | None:
        key = self._names.get(name)
        lapsed = key and now + self.offset - self._lasting[key].played_at >= NAME_HELD_SECONDS
        return None if lapsed else key

    def release(self, name: str) -> bool:
        """Returns whether it was held. The account keeps its results."""
        if key := self._names.get(name):
            account = self._lasting[key]
            self._names.remove(account.name)
            account.holds_name = False
            self._journal.accounts[key] = None
        return key is not None

    def add_game(
        self, players: Sequence[Player], loser: int | None, now: float, *, ladder: bool = False
    ) -> None:
        keys = [player.account or f"{LEVEL}{player.level}" for player in players]
        accounts = [self._open(key, player, now) for key, player in zip(keys, players, strict=True)]
        for seat, account in enumerate(accounts):
            account.games += 1
            account.games_tonight += 1
            account.losses += seat == loser
            account.losses_tonight += seat == loser
            account.ladder_games += ladder
            account.ladder_losses += ladder and seat == loser
        if loser is not None:
            _rate(accounts, loser)

    def page(self, offset: int, now: float, *, all_time: bool, ladder: bool = False) -> Standings:
        made_at, ranked = self._sorted.get((all_time, ladder), (now, []))
        if len(ranked) < _SLOW_TO_SORT or now - made_at > 10:
            ranked = (
                self._ladder() if ladder else self._all_time() if all_time else self.tonight(now)
            )
            self._sorted[all_time, ladder] = now, ranked
        return Standings(
            tuple(ranked[offset : offset + ROWS_PER_PAGE]), len(ranked), all_time, ladder
        )

    def tonight(self, now: float) -> list[Standing]:
        """The evening's loser comes last."""
        accounts = (*self._lasting.values(), *self._guests.values())
        played = [account for account in accounts if self._played_tonight(account, now)]
        played.sort(key=lambda account: (account.losses_tonight, -account.games_tonight))
        return [_standing(a, a.games_tonight, a.losses_tonight) for a in played]

    def sweep(self, now: float) -> None:
        while self._guests:
            key, oldest = next(iter(self._guests.items()))
            if len(self._guests) <= GUESTS_KEPT and self._played_tonight(oldest, now):
                break
            self._drop(key)
        if len(lasting := self._lasting) > LASTING_KEPT + LASTING_KEPT // 100:
            for key in least_wanted(
                lasting, LASTING_KEPT, lambda k: lasting[k].games, lambda k: lasting[k].source
            ):
                self._drop(key)

    def _all_time(self) -> list[Standing]:
        return [_standing(a, a.games, a.losses) for a in _ranked(self._lasting.values())]

    def _ladder(self) -> list[Standing]:
        played = (a for a in (*self._lasting.values(), *self._guests.values()) if a.ladder_games)
        return [_standing(a, a.ladder_games, a.ladder_losses) for a in _ranked(played)]

    def _open(self, key: str, player: Player, now: float) -> Account:
        name = f"{player.level} bot" if player.level else player.name
        account = self._kind(key).pop(key, None) or Account(name, player.bot)
        self._kind(key)[key] = account
        if not self._played_tonight(account, now):
            account.evening, account.games_tonight, account.losses_tonight = self.evening, 0, 0
        if key.startswith(KEY) and (account.name != name or not account.holds_name):
            if account.holds_name:
                self.release(account.name)
            if self.holder_of(name, now) is None:
                self.release(name)
                self._names.add(name, key)
                account.holds_name = True
        account.name, account.source, account.played_at = name, player.source, now + self.offset
        self._journal.accounts[key] = None
        return account

    def _drop(self, key: str) -> None:
        if self._kind(key)[key].holds_name:
            self.release(self._lasting[key].name)
        del self._kind(key)[key]
        self._journal.accounts[key] = None

    def _played_tonight(self, account: Account, now: float) -> bool:
        recent = now + self.offset - account.played_at < EVENING_SECONDS
        return recent and account.evening == self.evening

    def _kind(self, key: str) -> dict[str, Account]:
        return self._guests if key.startswith(GUEST) else self._lasting


def proven_account(challenge: Challenge, proof: Prove, fingerprint: str) -> str:
    """`fingerprint` is that of the host's certificate, if the link has TLS. Raises `Refusal`."""
    # Slow to import, and a host for bots may never need it.
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(proof.key))
        key.verify(
            bytes.fromhex(proof.signature), challenge.text_to_sign(fingerprint or proof.fingerprint)
        )
    except (ValueError, InvalidSignature):
        raise Refusal(
            Code.BAD_PROOF,
            "The signature does not fit. Something may stand between you and the host.",
        ) from None
    return KEY + digest(key.public_bytes_raw().hex())[:32]


@cache
def _model() -> "PlackettLuce":
    from openskill.models import PlackettLuce  # a host with no finished game never needs it

    return PlackettLuce(mu=_FIRST_RATING, sigma=_FIRST_UNCERTAINTY, beta=250, tau=5)


def _rate(accounts: list[Account], loser: int) -> None:
    """The loser comes last, and the others tie. A level with several seats gets their mean."""
    model = _model()
    teams = [[model.rating(account.rating, account.uncertainty)] for account in accounts]
    rated = model.rate(teams, ranks=[float(seat == loser) for seat in range(len(teams))])
    for account in accounts:
        own = [new for (new,), other in zip(rated, accounts, strict=True) if other is account]
        account.rating = fmean([new.mu for new in own])
        account.uncertainty = fmean([new.sigma for new in own])


def _ranked(accounts: Iterable[Account]) -> list[Account]:
    """By rating less twice its uncertainty, so that luck does not top the list."""
    return sorted(accounts, key=lambda account: 2 * account.uncertainty - account.rating)


def _standing(account: Account, games: int, losses: int) -> Standing:
    rating, uncertainty = round(account.rating), round(account.uncertainty)
    return Standing(account.name, games, losses, account.bot, rating, uncertainty)
