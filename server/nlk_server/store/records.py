"""Players and tables as they are stored, in JSON, and the way there and back.

Changing one of these types, `DealSetup`, `TableConfig` or `Rules` changes the format. Add
only fields with defaults, or add a migration.
"""

from dataclasses import dataclass, field

import msgspec

from nlk_net.bots.levels import LEVEL_NAMES
from nlk_net.game import Move, Rules
from nlk_net.game.shuffle import digest
from nlk_net.protocol.replies import Standing
from nlk_net.sharing import LOOPBACK
from nlk_server.lobby.accounts import GUEST, Account
from nlk_server.lobby.lobby import Lobby
from nlk_server.settings import TableConfig
from nlk_server.table.deal import Deal, DealSetup
from nlk_server.table.player import MOVES_COUNTED, Player, Status
from nlk_server.table.seating import Seat
from nlk_server.table.table import Table


class PlayerRecord(msgspec.Struct, omit_defaults=True):
    name: str
    bot: bool
    losses: int
    last_seen: float | None  # None while connected
    table: str | None = None
    watching: bool = False
    came_after: str | None = None
    source: str = LOOPBACK
    moves: int = MOVES_COUNTED  # format 1 did not count them
    account: str = ""


class SeatRecord(msgspec.Struct, omit_defaults=True):
    # The name is kept here too: a house bot has no other record, and a leaver's may expire.
    name: str
    bot: bool
    losses: int
    key: str = ""
    level: str | None = None
    left: bool = False
    filler: bool = False
    account: str = ""


class TableRecord(msgspec.Struct, omit_defaults=True):
    size: int | None
    rules: Rules
    shape: TableConfig | None
    seats: list[SeatRecord]
    bench: list[SeatRecord]
    queue: list[str]  # keys
    resting: list[str]
    secret: str
    seed_hash: str | None
    game: DealSetup | None  # the running one, or else the last
    lineup: list[int | None]  # where each of that game's players sits now
    source: str = LOOPBACK
    seconds_used: float = 60  # format 1 did not count them
    owner: str | None = None  # a key
    locked: bool = False
    kicked: dict[str, float] = {}
    muted: dict[str, float] = {}
    changes: int = 0
    changed_by: str | None = None
    match: int | None = None
    match_loser: str | None = None
    scores: dict[str, Standing] = {}
    no_hints: bool = False
    ladder: bool = False


class ResultRecord(msgspec.Struct):
    """A finished game."""

    date: float
    table: str
    setup: DealSetup
    moves: str  # with commas between
    loser: int | None


class HostRecord(msgspec.Struct):
    # Stored times are in the store's own time, which goes on through the host's downtime.
    alive_at: float  # those who were connected count as away since then
    turns_used: int
    date: float | None = None  # by the calendar at `alive_at`; in format 1 the two are the same
    id: str | None = None
    evening: int = 0
    bans: tuple[str, ...] = ()


@dataclass
class StoredState:
    """All that a store holds."""

    host: HostRecord
    accounts: dict[str, Account] = field(default_factory=dict)
    players: dict[str, PlayerRecord] = field(default_factory=dict)  # by key
    tables: dict[str, TableRecord] = field(default_factory=dict)  # by name
    moves: dict[str, list[Move]] = field(default_factory=dict)  # by game


def player_record(player: Player, offset: float) -> PlayerRecord:
    """`offset` is the store's time, less the host's."""
    return PlayerRecord(
        name=player.name,
        bot=player.bot,
        losses=player.losses,
        last_seen=None if player.link else player.last_seen + offset,
        table=player.table,
        watching=player.watching,
        came_after=player.came_after,
        source=player.source,
        moves=player.moves,
        account=player.account,
    )


def table_record(table: Table, offset: float) -> TableRecord:
    seating, deals, ownership = table.seating, table.deals, table.ownership
    return TableRecord(
        size=seating.size,
        rules=table.rules,
        shape=table.config,
        seats=[_seat_record(seat) for seat in seating.seats],
        bench=[_seat_record(Seat(bot)) for bot in seating.bench],
        queue=[player.key for player in seating.queue],
        resting=[player.key for player in seating.queue if player.status is Status.RESTING],
        secret=deals.secret,
        seed_hash=_seed_hash(deals.seed),
        game=deals.last.setup if deals.last else None,
        lineup=[seating.seats.index(s) if s in seating.seats else None for s in deals.lineup],
        source=table.usage.source,
        seconds_used=table.usage.seconds,
        owner=ownership.owner.key if ownership.owner else None,
        locked=ownership.locked,
        no_hints=ownership.no_hints,
        ladder=table.ladder,
        kicked=_shifted(ownership.kicked.since, offset),
        muted=_shifted(ownership.muted.since, offset),
        changes=ownership.changes,
        changed_by=ownership.changed_by,
        match=table.scoreboard.match,
        match_loser=table.scoreboard.match_loser,
        scores=table.scoreboard.by_player,
    )


def restore(lobby: Lobby, stored: StoredState, now: float, offset: float) -> None:
    """Everybody is away and every table paused. Raises `ValueError` or `LookupError` on damage."""
    lobby.tables.turns_used = stored.host.turns_used
    lobby.host_id, lobby.admin.bans = stored.host.id or lobby.host_id, set(stored.host.bans)
    lobby.accounts.evening, lobby.accounts.offset = stored.host.evening, offset
    for key, account in sorted(stored.accounts.items(), key=lambda item: item[1].played_at):
        lobby.accounts.add(key, account)
    players = {key: _player(key, record, now, offset) for key, record in stored.players.items()}
    seen = {
        key: stored.host.alive_at if record.last_seen is None else record.last_seen
        for key, record in stored.players.items()
    }
    for key in sorted(players, key=seen.__getitem__):
        lobby.roster.add(players[key])
        lobby.roster.went(players[key], min(now, seen[key] - offset))
    tables = {
        name: _table(name, record, players, stored.moves, lobby)
        for name, record in stored.tables.items()
    }
    for key, record in stored.players.items():
        if record.table is not None and players[key].table is None:
            players[key].table = record.table
            players[key].status = Status.ABSENT_WATCHER if record.watching else Status.ABSENT
            tables[record.table].seating.absent.add(players[key])
    for table in tables.values():
        table.usage.since = now
        table.advance(now)


def _seat_record(seat: Seat) -> SeatRecord:
    player = seat.player
    return SeatRecord(
        player.name,
        player.bot,
        player.losses,
        player.key,
        player.level,
        seat.left,
        seat.filler,
        player.account,
    )


def result_record(table: str, deal: Deal, date: float) -> ResultRecord:
    assert deal.game.outcome
    return ResultRecord(date, table, deal.setup, ",".join(deal.moves), deal.game.outcome.loser)


def _shifted(times: dict[str, float], seconds: float) -> dict[str, float]:
    return {key: time + seconds for key, time in times.items()}


def _seed_hash(seed: str | None) -> str | None:
    return None if seed is None else digest(ascii(seed))


def _player(key: str, record: PlayerRecord, now: float, offset: float) -> Player:
    # A player who was connected when the host stopped gets the whole grace period.
    return Player(
        record.name,
        record.bot,
        key=key,
        losses=record.losses,
        away_since=now if record.last_seen is None else min(now, record.last_seen - offset),
        came_after=record.came_after,
        source=record.source,
        moves=record.moves,
        account=record.account or GUEST + key[:16],
    )


def _seat(record: SeatRecord, players: dict[str, Player]) -> Seat:
    if record.level not in (None, *LEVEL_NAMES):
        raise ValueError("a house bot has an unknown level")
    if record.level or (record.left and record.key not in players):
        player = Player(record.name, record.bot, record.level, losses=record.losses)
        player.account = "" if record.level else record.account or GUEST + record.name
    else:
        player = players[record.key]
    return Seat(player, record.left, record.filler)


def _table(
    name: str,
    record: TableRecord,
    players: dict[str, Player],
    moves: dict[str, list[Move]],
    lobby: Lobby,
) -> Table:
    table = lobby.tables.add(name, record.size, record.rules, record.source)
    table.usage.seconds = record.seconds_used
    if record.ladder:
        table.join_ladder()
    ownership, offset = table.ownership, lobby.accounts.offset
    ownership.owner, ownership.locked = players.get(record.owner or ""), record.locked
    ownership.kicked.since, ownership.muted.since = (
        _shifted(record.kicked, -offset),
        _shifted(record.muted, -offset),
    )
    ownership.no_hints = record.no_hints
    ownership.changes, ownership.changed_by = record.changes, record.changed_by
    table.scoreboard.match, table.scoreboard.match_loser = record.match, record.match_loser
    table.scoreboard.restore(record.scores)
    table.config, table.used = record.shape, True
    seating, deals = table.seating, table.deals
    seating.seats = [_seat(seat, players) for seat in record.seats]
    seating.bench = [_seat(seat, players).player for seat in record.bench]
    seating.unseated = [players[key] for key in record.queue]
    for player in seating.clients():
        waiting = Status.RESTING if player.key in record.resting else Status.QUEUED
        player.table, player.status = name, waiting if player.key in record.queue else Status.SEATED

    # With another --seed, or none, the secrets that the old one gave must not be used again.
    same_seed = record.seed_hash == _seed_hash(deals.seed)
    if record.game:
        deal = deals.last = Deal(record.game, moves.get(record.game.game, []))
        stranger = Seat(Player("", bot=True), left=True)
        deals.lineup = [stranger if n is None else seating.seats[n] for n in record.lineup]
        if not deal.game.outcome:
            if deals.lineup != seating.seats or record.secret != record.game.secret:
                raise ValueError("a game's moves stop short")
            table.deal = deal
            if not same_seed:
                deal.setup = msgspec.structs.replace(deal.setup, next_secret=deals.secret)
                deal.next_commitment = digest(deals.secret)
    if same_seed or table.deal:
        deals.secret = record.secret
    return table
