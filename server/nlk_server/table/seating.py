"""Who sits at a table, who waits for a seat, and who watches.

A game keeps its seats to its end. If a player leaves, their seat is only marked as left, and a bot
plays it. Between games, `settle` removes such seats and gives the free ones to those who wait.
Clients come before house bots: a house bot that has to give up its seat waits on the bench, and
sits down again when there is room.

A player whose connection drops keeps their place for a grace period. After it they are absent,
which means that they have no place but may resume at this table.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from nlk_net.bots.levels import LEVEL_NAMES
from nlk_net.bots.search import NO_EXPERT
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.protocol.errors import Code, Refusal
from nlk_net.protocol.replies import SeatInfo
from nlk_server.settings import TableConfig
from nlk_server.table.player import GUEST, Player, Status
from nlk_server.table.records import SeatRecord, TableRecord

HOUSE_BOT_NAMES = "Badger Crane Falcon Heron Lynx Marten Otter Stork Weasel".split()  # noqa: SIM905
MAX_QUEUE = 2 * MAX_PLAYERS
MAX_AT_DOOR = 10
MAX_SPEAKERS = 10
GRACE_SECONDS = 30


@dataclass(slots=True, eq=False)
class Seat:
    player: Player
    left: bool = False  # The player has left during the game, and a bot plays the seat.
    filler: bool = False  # This house bot stays only while the table would be short without it.
    timeouts: int = 0  # The count restarts when the player chooses a move.
    seen_dozing: bool = False  # The others have been told that the player dozes.

    @classmethod
    def from_record(cls, record: SeatRecord, players: Mapping[str, Player]) -> Self:
        """Return the stored seat, with its player from `players`, which are by key.

        Raises `ValueError` or `LookupError` if the record is damaged.
        """
        if record.level is not None:
            if record.level not in LEVEL_NAMES:
                raise ValueError("a house bot has an unknown level")
            player = Player(record.name, record.bot, record.level, losses=record.losses)
        elif record.left and record.key not in players:
            # The host has forgotten this player, but the game still counts for their account.
            account = record.account or GUEST + record.name
            player = Player(record.name, record.bot, losses=record.losses, account=account)
        else:
            player = players[record.key]
        return cls(player, record.left, record.filler)

    def to_record(self) -> SeatRecord:
        player = self.player
        return SeatRecord(
            name=player.name,
            bot=player.bot,
            losses=player.losses,
            key=player.key,
            level=player.level,
            left=self.left,
            filler=self.filler,
            account=player.account,
        )

    def info(self) -> SeatInfo:
        player = self.player
        return SeatInfo(
            name=player.name,
            bot=player.bot,
            connected=self.attended or player.level is not None,
            ready=self.ready,
            losses=player.losses,
            level=player.level,
            dozing=self.seen_dozing,
        )

    @property
    def held(self) -> bool:
        """Return whether the seat belongs to a client, connected or not."""
        return not self.left and self.player.level is None

    @property
    def attended(self) -> bool:
        """Return whether the seat belongs to a client who is connected."""
        return self.player.link is not None and not self.left

    @property
    def dozing(self) -> bool:
        return self.player.status is Status.DOZING and not self.left

    @property
    def ready(self) -> bool:
        """Return whether the seat's player is ready. A house bot always is."""
        return self.player.level is not None or (self.player.ready and not self.left)

    def awaited_until(self, grace_seconds: float) -> float:
        """Return the moment from which a bot plays this seat at once, whatever the clock says."""
        if not self.held or self.dozing:
            return -math.inf
        if self.player.link:
            return math.inf
        return self.player.away_since + grace_seconds

    def wake(self) -> None:
        """Give the seat back to its player. `timeouts` stays, so one more brings the bot back."""
        if self.dozing:
            self.player.become(Status.SEATED)
        self.seen_dozing = False


class Seating:
    """A table's seats, queue, watchers and bench. The seats' numbers change only between games."""

    def __init__(self, size: int | None, max_watchers: int, levels: tuple[str, ...]) -> None:
        self.size = size  # With None, the table plays with however many have come.
        self.seats: list[Seat] = []
        self.unseated: list[Player] = []  # The queue and the watchers are in order of arrival.
        self.absent: set[Player] = set()
        # These wait to be let in, and have no place yet. Each has whether they asked to watch.
        self.door: dict[Player, bool] = {}
        self.bench: list[Player] = []  # These house bots have given up their seats.
        self._max_watchers = max_watchers
        self._levels = levels  # This host can seat house bots of these levels.

    def restore(self, table: str, record: TableRecord, players: Mapping[str, Player]) -> None:
        """Restore the seats, the bench and the queue. `players` are by key."""
        self.seats = [Seat.from_record(seat, players) for seat in record.seats]
        self.bench = [Seat.from_record(seat, players).player for seat in record.bench]
        self.unseated = [players[key] for key in record.queue]
        for seat in self.seats:
            if seat.held:
                seat.player.restore_place(table, Status.SEATED)
        for player in self.unseated:
            status = Status.RESTING if player.key in record.resting else Status.QUEUED
            player.restore_place(table, status)

    def restore_absent(self, player: Player) -> None:
        """Take back a player whose own record names this table, but who has no place at it."""
        self.absent.add(player)

    # The methods below tell who is at the table, and change nothing.

    @property
    def queue(self) -> list[Player]:
        return [player for player in self.unseated if player.status is not Status.WATCHING]

    @property
    def watchers(self) -> int:
        return sum(1 for player in self.unseated if player.status is Status.WATCHING)

    @property
    def capacity(self) -> int:
        return self.size or MAX_PLAYERS

    @property
    def needed(self) -> int:
        return self.size or MIN_PLAYERS

    @property
    def free(self) -> int:
        """Return how many more clients could be seated for the next game."""
        attended = sum(1 for seat in self.seats if seat.attended)
        return max(0, self.capacity - attended - len(self.waiting()))

    @property
    def next_grace_end(self) -> float:
        ends = [_grace_end(player) for player in self.clients() if not player.link]
        return min(ends, default=math.inf)

    def seated_clients(self) -> list[Player]:
        return [seat.player for seat in self.seats if seat.held]

    def people(self) -> list[Player]:
        """Return the people who are seated or in the queue, whether they are connected or not."""
        people = [seat.player for seat in self.seats if not seat.player.bot and not seat.left]
        for player in self.unseated:
            if not player.bot and not player.watching:
                people.append(player)
        return people

    def clients(self) -> Iterator[Player]:
        """Yield everybody who has a place at the table, but for the house bots."""
        for seat in self.seats:
            if seat.held:
                yield seat.player
        yield from self.unseated

    def members(self) -> list[Player]:
        """Return the clients who have a place, those who are absent, and those at the door."""
        return [*self.clients(), *self.absent, *self.door]

    def speakers(self) -> tuple[str, ...]:
        """Return the names of the watchers who have chatted, the latest first."""
        spoken = [
            (player.last_line, player.name)
            for player in self.unseated
            if player.last_line is not None and player.watching
        ]
        return tuple(name for _, name in sorted(spoken, reverse=True)[:MAX_SPEAKERS])

    def waiting(self) -> list[Player]:
        """Return those who would take a seat now, in the order in which they get one."""
        queued = [
            player for player in self.unseated if player.status is Status.QUEUED and player.link
        ]
        # People come before bots.
        return sorted(queued, key=lambda player: player.bot)

    def seat_of(self, player: Player) -> int | None:
        for number, seat in enumerate(self.seats):
            if seat.player is player and not seat.left:
                return number
        return None

    def seat_left_by(self, player: Player) -> Seat | None:
        """Return the seat that this player has left and can take back, or None."""
        for seat in self.seats:
            if seat.player is player and seat.left:
                return seat
        return None

    # The changes below can happen at any time.

    def place(self, player: Player, status: Status) -> None:
        """Change a player's status, and move them to the collection that holds such players."""
        number = self.seat_of(player)
        if number is not None and status is not Status.SEATED:
            self.seats[number].left = True
        self.absent.discard(player)
        self.door.pop(player, None)
        if player in self.unseated:
            self.unseated.remove(player)
        player.become(status)
        if player.absent:
            self.absent.add(player)
        elif status in (Status.QUEUED, Status.RESTING, Status.WATCHING):
            self.unseated.append(player)

    def admit(self, player: Player, *, watch: bool, wait: bool) -> None:
        """Give a place to a player who joins. Raises `Refusal` if there is none."""
        self._check_room(player, watch=watch, wait=wait)
        if watch:
            self.place(player, Status.WATCHING)
        elif seat := self.seat_left_by(player):
            seat.left = False
            self.place(player, Status.SEATED)
        else:
            self._admit_to_queue(player)

    def stop_at_door(self, player: Player, *, watch: bool, wait: bool) -> None:
        """Have a player who joins wait at the door. Raises `Refusal` if there is no room."""
        self._check_room(player, watch=watch, wait=wait)
        if len(self.door) >= MAX_AT_DOOR:
            raise Refusal(
                Code.TABLE_FULL, "Too many are waiting to be let in at that table. Try again later."
            )
        self.place(player, Status.AT_DOOR)
        self.door[player] = watch

    def readmit(self, player: Player) -> bool:
        """Give an absent player a place again if there is room. Return whether they have one."""
        if player.status is Status.ABSENT and len(self.queue) < MAX_QUEUE:
            self.place(player, Status.QUEUED)
        elif player.status is Status.ABSENT_WATCHER and self.watchers < self._max_watchers:
            self.place(player, Status.WATCHING)
        return player not in self.absent

    def mark_absent(self, player: Player) -> None:
        self.place(player, Status.ABSENT_WATCHER if player.watching else Status.ABSENT)

    def _check_room(self, player: Player, *, watch: bool, wait: bool) -> None:
        if watch:
            if self.watchers >= self._max_watchers:
                raise Refusal(
                    Code.TOO_MANY_WATCHERS,
                    f"That table has its limit of {self._max_watchers} watchers. Try again later.",
                )
            return
        may_wait = wait and sum(1 for queued in self.queue if queued.link) < MAX_QUEUE
        if not self.free and not may_wait and not self.seat_left_by(player):
            raise Refusal(
                Code.TABLE_FULL,
                f"All {self.capacity} seats are taken. Watch, or join another table.",
            )

    def _admit_to_queue(self, player: Player) -> None:
        queue = self.queue
        if len(queue) >= MAX_QUEUE:
            for queued in queue:
                if not queued.link:
                    self.mark_absent(queued)
        self.place(player, Status.QUEUED)

    def put_off_grace(self, seconds: float, now: float) -> None:
        """Give those who are away back the part of a pause for which they were away."""
        for player in self.clients():
            player.away_since = min(now, player.away_since + seconds)

    # The changes below happen only between games.

    def end_grace_periods(self, now: float) -> None:
        """Take the places of those who have been away for too long. `settle` must follow."""
        for player in list(self.clients()):
            if not player.link and _grace_end(player) <= now:
                self.mark_absent(player)

    def settle(self, *, replace_the_away: bool = True) -> None:
        """Free the seats of those who have gone, seat those who wait, and fit in the house bots."""
        self._remove_left_seats()
        for player in self.waiting():
            if replace_the_away and len(self.seats) >= self.capacity:
                self._take_seat_from_the_away(player)
            if self._client_seats() < self.capacity:
                self.place(player, Status.SEATED)
                self.seats.append(Seat(player))
        self._fit_house_bots()

    def go_on_without_the_unready(self) -> None:
        """Send those who are not ready to the queue, and fill the table up with house bots."""
        # Somebody from the queue may take a freed seat and not be ready either.
        while unready := [seat.player for seat in self.seats if not seat.ready]:
            for player in unready:
                self.place(player, Status.RESTING)
            self.settle()
        while len(self.seats) < self.needed:
            self.add_bot("normal", filler=True)

    def add_bot(self, level: str, *, filler: bool = False) -> None:
        if level == "expert" and level not in self._levels:
            raise Refusal(Code.NO_EXPERT, f"This host has none. {NO_EXPERT}")
        if level not in self._levels:
            raise Refusal(Code.BAD_MESSAGE, f"`level` must be one of {', '.join(self._levels)}.")
        if len(self.seats) >= self.capacity:
            raise Refusal(Code.TABLE_FULL, f"All {self.capacity} seats are taken.")
        taken = {seat.player.name for seat in self.seats}
        name = next(name for name in HOUSE_BOT_NAMES if name not in taken)
        self.seats.append(Seat(Player(name, bot=True, level=level), filler=filler))

    def remove_bot(self, number: int | None) -> None:
        """Remove the house bot in this seat, or the last one if no seat is given."""
        bots = self._house_bots()
        if number is not None:
            bots = [seat for seat in bots if self.seats.index(seat) == number]
        if not bots:
            where = "at this table" if number is None else "in that `seat`"
            raise Refusal(Code.BAD_MESSAGE, f"There is no house bot {where}.")
        self.seats.remove(bots[-1])
        # The seat is meant to be free, so no other bot may come back to it.
        self.bench.clear()

    def resize(self, size: int | None) -> None:
        """Set the table's size, or raise `Refusal` if more clients than that are seated.

        The next `settle` benches the house bots that no longer fit.
        """
        seated = self._client_seats()
        if size is not None and size < seated:
            raise Refusal(
                Code.BAD_MESSAGE, f"{seated} are seated, so `players` must be at least {seated}."
            )
        self.size = size

    def reconfigure(self, config: TableConfig) -> None:
        """Take the size and the house bots from the host's flags.

        If the table is now too small, those who came last go to the front of the queue.
        """
        self.size = config.players
        losses = {bot.name: bot.losses for bot in self.bench}
        losses |= {seat.player.name: seat.player.losses for seat in self.seats}
        held = [seat for seat in self.seats if seat.held]
        self.seats = held[: self.capacity]
        displaced = [seat.player for seat in held[self.capacity :]]
        for player in displaced:
            player.become(Status.QUEUED)
        self.unseated = displaced + self.unseated
        # The last bot on the bench is the first to sit down.
        self.bench = [
            Player(name, bot=True, level=config.level, losses=losses.get(name, 0))
            for name in reversed(HOUSE_BOT_NAMES[: config.bots])
        ]

    def _take_seat_from_the_away(self, newcomer: Player) -> None:
        """Free the seat of whoever has been away longest, but never a person's for a program."""
        away = [seat.player for seat in self.seats if seat.held and not seat.attended]
        if newcomer.bot:
            away = [player for player in away if player.bot]
        if away:
            self.mark_absent(min(away, key=_grace_end))
            self._remove_left_seats()

    def _fit_house_bots(self) -> None:
        for seat in reversed(self._house_bots()):
            if seat.filler and len(self.seats) > self.needed:
                self.seats.remove(seat)
        while len(self.seats) > self.capacity:
            seat = self._house_bots()[-1]
            self.seats.remove(seat)
            self.bench.append(seat.player)
        while self.bench and len(self.seats) < self.capacity:
            self.seats.append(Seat(self.bench.pop()))

    def _remove_left_seats(self) -> None:
        self.seats = [seat for seat in self.seats if not seat.left]

    def _client_seats(self) -> int:
        return len(self.seats) - len(self._house_bots())

    def _house_bots(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.player.level]


def _grace_end(player: Player) -> float:
    return player.away_since + GRACE_SECONDS
