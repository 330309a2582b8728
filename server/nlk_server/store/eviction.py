"""Which finished games a full store drops.

Games among bots alone go first. Within those, and then within the games of people, whoever has the
most loses their oldest. So one quick player pushes out only their own games.

A game has several players, but counts for only one of them, its owner. That is the one who has
played least, so a game between a newcomer and a quick player is as safe as the newcomer's others.
"""

import heapq
import sqlite3
import zlib
from collections.abc import Sequence

import msgspec

from nlk_net.sharing import LOOPBACK
from nlk_server.lobby.accounts import Accounts, account_key
from nlk_server.table.player import GUEST, Player

_GAMES_WHILE_NEW = 50
_DROPPED_AT_ONCE = 5  # The size is measured again after so many games.
_DROP_OLDEST = """
DELETE FROM results WHERE id = (SELECT min(id) FROM results WHERE bots_only = ? AND owner = ?)
"""


class _Setup(msgspec.Struct):
    names: list[str]


class _Result(msgspec.Struct):
    """The few fields of a `ResultRecord` that matter here, which are quicker to decode."""

    setup: _Setup
    owner: str = ""
    bots_only: bool = False


_decode_result = msgspec.json.Decoder(_Result).decode


def owner_among(players: Sequence[Player], accounts: Accounts) -> str:
    """Return whom a game counts for: a person if it had one, and a house bot only at a pinch."""

    def rank(player: Player) -> tuple[bool, bool, int]:
        account = accounts.get(account_key(player))
        return player.bot, player.level is not None, account.games if account else 0

    owner = min(players, key=rank)
    account = accounts.get(account_key(owner))
    is_new = owner.account.startswith(GUEST) or not account or account.games <= _GAMES_WHILE_NEW
    if is_new and owner.source != LOOPBACK:
        return f"address {owner.source}"  # One person could be somebody new in each game.
    return account_key(owner)


def group_of(record: bytes | str) -> tuple[bool, int]:
    """Return a result's columns `bots_only` and `owner`. The second is a hash, to save room."""
    try:
        result = _decode_result(record)
    except (msgspec.MsgspecError, ValueError):
        return False, 0  # An upgrade keeps a damaged result, and an export reports it.
    # A result from before format 4 has no owner. Those of the same players count together.
    owner = result.owner or " ".join(sorted(result.setup.names))
    return result.bots_only, zlib.crc32(owner.encode())


def evict(db: sqlite3.Connection, most_bytes: int) -> int:
    """Drop games if the database is past this size, and return how many. Their room is reused."""
    if _used_bytes(db) <= most_bytes:
        return 0
    groups = db.execute("SELECT bots_only, count(*), owner FROM results GROUP BY bots_only, owner")
    # A heap gives its least item first, so the first two numbers are negated.
    heap = [(-bots_only, -games, owner) for bots_only, games, owner in groups]
    heapq.heapify(heap)
    # Making a little more room than is needed spares the next checkpoints all this counting.
    target = most_bytes - most_bytes // 200
    dropped = 0
    while heap:
        minus_bots_only, minus_games, owner = heapq.heappop(heap)
        db.execute(_DROP_OLDEST, [-minus_bots_only, owner])
        dropped += 1
        if minus_games < -1:
            heapq.heappush(heap, (minus_bots_only, minus_games + 1, owner))
        if dropped % _DROPPED_AT_ONCE == 0 and _used_bytes(db) <= target:
            break
    return dropped


def _used_bytes(db: sqlite3.Connection) -> int:
    ((size,),) = db.execute(
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    return int(size)
