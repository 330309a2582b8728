"""What a store holds, and how a lobby is filled from it.

The records are stored as JSON. Each part of the host defines its own record, makes it, and restores
itself from it: see `PlayerRecord`, `Account` and `table/records.py`. A change to any record changes
the stored format, so add only fields with defaults, or add a migration.

Moments are stored in the store's own time. It runs with the host's clock while the host is up, and
with the calendar while it is down. `offset` is always the store's time minus the host's.
"""

from dataclasses import dataclass, field

import msgspec

from nlk_net.game import Move
from nlk_server.lobby.accounts import Account, account_key
from nlk_server.lobby.lobby import Lobby
from nlk_server.store.eviction import owner_among
from nlk_server.table.deal import DealSetup
from nlk_server.table.journal import FinishedGame
from nlk_server.table.player import PlayerRecord
from nlk_server.table.records import TableRecord


class ResultRecord(msgspec.Struct):
    """A finished game. One from before format 4 has none of the fields with defaults."""

    date: float
    table: str
    setup: DealSetup
    moves: str  # The moves are separated by commas.
    loser: int | None
    accounts: tuple[str, ...] = ()  # Each seat has the key of its account.
    ladder: bool | None = None
    # `eviction.py` explains these two.
    owner: str = ""
    bots_only: bool = False
    # Accounts are useless without the host's id, so it must outlive the loss of any one page.
    host: str | None = None
    solo: bool = False


class Checkpoint(msgspec.Struct, forbid_unknown_fields=True):
    """How far the database has come. The counts show how much is missing after damage."""

    number: int  # The database holds the commits up to this one.
    accounts: int
    games: int
    dropped_games: int


class HostRecord(msgspec.Struct):
    alive_at: float  # Those who were connected count as away since then.
    turns_used: int
    # The date is `alive_at` by the calendar. In format 1 the two are the same.
    date: float | None = None
    id: str | None = None
    evening: int = 0
    bans: tuple[str, ...] = ()
    # The operator's kicks are found by the table's name, and each is a `Blocklist`'s record.
    kicks: dict[str, dict[str, float]] = msgspec.field(default_factory=dict)
    link_key: str = ""
    old_link_keys: tuple[str, ...] = ()


@dataclass
class StoredState:
    """All that a store holds, but for the finished games.

    Accounts and players are found by their keys, tables by their names, and moves by their game.
    """

    host: HostRecord
    accounts: dict[str, Account] = field(default_factory=dict)
    players: dict[str, PlayerRecord] = field(default_factory=dict)
    tables: dict[str, TableRecord] = field(default_factory=dict)
    moves: dict[str, list[Move]] = field(default_factory=dict)


def host_record(lobby: Lobby, now: float, offset: float, date: float) -> HostRecord:
    return HostRecord(
        alive_at=now + offset,
        turns_used=lobby.tables.turns_used,
        date=date,
        id=lobby.sign_in.host_id,
        evening=lobby.accounts.evening,
        bans=tuple(sorted(lobby.admin.bans)),
        kicks=lobby.admin.kicks.to_record(offset),
        link_key=lobby.entrance.key,
        old_link_keys=tuple(lobby.entrance.old_keys),
    )


def result_record(lobby: Lobby, game: FinishedGame, date: float) -> ResultRecord:
    deal = game.deal
    assert deal.game.outcome
    return ResultRecord(
        date=date,
        table=game.table,
        setup=deal.setup,
        moves=",".join(deal.moves),
        loser=deal.game.outcome.loser,
        accounts=tuple(map(account_key, game.players)),
        ladder=game.ladder,
        owner=owner_among(game.players, lobby.accounts),
        bots_only=all(player.bot for player in game.players),
        host=lobby.sign_in.host_id,
        solo=game.solo,
    )


def restore(lobby: Lobby, stored: StoredState, now: float, offset: float) -> None:
    """Have each part of a new lobby restore itself. Then all are away, and all tables wait.

    Raises `ValueError` or `LookupError` if a record is damaged.
    """
    host = stored.host
    lobby.sign_in.restore(host.id)
    lobby.entrance.restore(host.link_key, host.old_link_keys)
    lobby.admin.restore(host.bans)
    lobby.admin.kicks.restore(host.kicks, offset)
    lobby.accounts.restore(stored.accounts, host.evening, offset)
    players = lobby.roster.restore(stored.players, host.alive_at, now, offset)
    lobby.tables.restore(
        stored.tables, players, stored.moves, turns_used=host.turns_used, now=now, offset=offset
    )
