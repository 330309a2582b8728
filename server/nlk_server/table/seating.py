"""Who sits at a table, who waits for a seat, and who watches."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from nlk_net.bots.search import NO_EXPERT
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.protocol.errors import Code, Refusal
from nlk_server.settings import TableConfig
from nlk_server.table.player import Player, Status

HOUSE_BOT_NAMES = "Badger Crane Falcon Heron Lynx Marten Otter Stork Weasel".split()  # noqa: SIM905
MAX_QUEUE = 2 * MAX_PLAYERS
GRACE_SECONDS = 30
LADDER_GRACE_SECONDS = 1
TIMEOUTS_TO_DOZE = 2


@dataclass(slots=True, eq=False)
class Seat:
    player: Player
    left: bool = False  # a game keeps its seats to the end; a bot plays this one
    filler: bool = False  # a house bot that stays only while the table would be short
    timeouts: int = 0  # since the player last chose a move
    seen_dozing: bool = False  # by the others

    @property
    def held(self) -> bool:
        """Whether it belongs to a client, here or not."""
        return not self.left and self.player.level is None

    @property
    def attended(self) -> bool:
        return self.player.link is not None and not self.left

    @property
    def dozing(self) -> bool:
        return self.player.status is Status.DOZING and not self.left

    @property
    def ready(self) -> bool:
        return self.player.level is not None or (self.player.ready and not self.left)

    def awaited_until(self, grace: float) -> float:
        """From then on a bot plays it at once, whatever the clock says."""
        if not self.held or self.dozing:
            return -math.inf
        return math.inf if self.player.link else self.player.away_since + grace

    def wake(self) -> None:
        """The player has acted. `timeouts` stays, so one more brings the bot back."""
        if self.dozing:
            self.player.become(Status.SEATED)
        self.seen_dozing = False


def grace_ends(player: Player) -> float:
    return player.away_since + GRACE_SECONDS


class Seating:
    """Seat numbers change only in the methods that say "between games"."""

    def __init__(self, size: int | None, max_watchers: int, levels: tuple[str, ...]) -> None:
        self.size = size
        self.seats: list[Seat] = []
        self.unseated: list[Player] = []  # the queue and the watchers, in order of arrival
        self.absent: set[Player] = set()
        self.bench: list[Player] = []  # house bots that gave up their seats
        self._max_watchers = max_watchers
        self._levels = levels  # of the house bots that this host can seat

    @property
    def queue(self) -> list[Player]:
        return [player for player in self.unseated if player.status is not Status.WATCHING]

    @property
    def watchers(self) -> int:
        return sum(player.status is Status.WATCHING for player in self.unseated)

    @property
    def capacity(self) -> int:
        return self.size or MAX_PLAYERS

    @property
    def needed(self) -> int:
        return self.size or MIN_PLAYERS

    @property
    def free(self) -> int:
        """How many more clients could be seated for the next game."""
        taken = sum(seat.attended for seat in self.seats) + len(self.waiting())
        return max(0, self.capacity - taken)

    def paused(self, *, in_game: bool) -> bool:
        """Whether it has players, and none is connected. Only a game's own players count in it."""
        players = [seat.player for seat in self.seats if seat.held]
        players += [] if in_game else self.queue
        return bool(players) and not any(player.link for player in players)

    @property
    def next_grace_end(self) -> float:
        return min((grace_ends(p) for p in self.clients() if not p.link), default=math.inf)

    def clients(self) -> Iterator[Player]:
        """Everybody with a place at the table but the house bots."""
        yield from (seat.player for seat in self.seats if seat.held)
        yield from self.unseated

    def seat_of(self, player: Player) -> int | None:
        for number, seat in enumerate(self.seats):
            if seat.player is player and not seat.left:
                return number
        return None

    def place(self, player: Player, status: Status) -> None:
        """Change a player's status, and move them to the collection that holds such players."""
        if (number := self.seat_of(player)) is not None and status is not Status.SEATED:
            self.seats[number].left = True
        self.absent.discard(player)
        if player in self.unseated:
            self.unseated.remove(player)
        player.become(status)
        if status in (Status.ABSENT, Status.ABSENT_WATCHER):
            self.absent.add(player)
        elif status in (Status.QUEUED, Status.RESTING, Status.WATCHING):
            self.unseated.append(player)

    def admit(self, player: Player, *, watch: bool, wait: bool) -> None:
        if watch:
            if self.watchers >= self._max_watchers:
                raise Refusal(
                    Code.TOO_MANY_WATCHERS,
                    f"That table has its limit of {self._max_watchers} watchers. Try again later.",
                )
            self.place(player, Status.WATCHING)
        elif own := [seat for seat in self.seats if seat.player is player]:
            own[0].left = False
            self.place(player, Status.SEATED)
        elif self.free or (wait and sum(p.link is not None for p in self.queue) < MAX_QUEUE):
            if len(self.queue) >= MAX_QUEUE:
                for gone in [queued for queued in self.queue if not queued.link]:
                    self.set_aside(gone)
            self.place(player, Status.QUEUED)
        else:
            raise Refusal(
                Code.TABLE_FULL,
                f"All {self.capacity} seats are taken. Watch, or join another table.",
            )

    def readmit(self, player: Player) -> bool:
        """Give a player who resumes a place again, if they lost theirs and there is one."""
        if player.status is Status.ABSENT and len(self.queue) < MAX_QUEUE:
            self.place(player, Status.QUEUED)
        elif player.status is Status.ABSENT_WATCHER and self.watchers < self._max_watchers:
            self.place(player, Status.WATCHING)
        return player not in self.absent

    def set_aside(self, player: Player) -> None:
        self.place(player, Status.ABSENT_WATCHER if player.watching else Status.ABSENT)

    def settle(self, now: float) -> None:
        """Between games: close up, seat those who wait, and fit the house bots into the rest."""
        if not self.paused(in_game=False):
            for player in [p for p in self.clients() if not p.link and grace_ends(p) <= now]:
                self.set_aside(player)
        self._close_up()
        for player in self.waiting():
            away = [seat.player for seat in self.seats if seat.held and not seat.attended]
            if away and len(self.seats) >= self.capacity:
                self.set_aside(min(away, key=grace_ends))
                self._close_up()
            if len(self.seats) - len(self._house_bots()) < self.capacity:
                self.place(player, Status.SEATED)
                self.seats.append(Seat(player))
        for seat in self._house_bots()[::-1]:
            if seat.filler and len(self.seats) > self.needed:
                self.seats.remove(seat)
        while len(self.seats) > self.capacity:
            bot = self._house_bots()[-1]
            self.seats.remove(bot)
            self.bench.append(bot.player)
        while self.bench and len(self.seats) < self.capacity:
            self.seats.append(Seat(self.bench.pop()))

    def go_on_without_the_unready(self, now: float) -> None:
        """Between games: they go to the queue, and house bots fill in."""
        while unready := [seat.player for seat in self.seats if not seat.ready]:
            for player in unready:
                self.place(player, Status.RESTING)
            self.settle(now)
        while len(self.seats) < self.needed:
            self.add_bot("normal").filler = True

    def add_bot(self, level: str) -> Seat:
        """Between games."""
        if level == "expert" and level not in self._levels:
            raise Refusal(Code.NO_EXPERT, f"This host has none. {NO_EXPERT}")
        if level not in self._levels:
            raise Refusal(Code.BAD_MESSAGE, f"`level` must be one of {', '.join(self._levels)}.")
        if len(self.seats) >= self.capacity:
            raise Refusal(Code.TABLE_FULL, f"All {self.capacity} seats are taken.")
        taken = {seat.player.name for seat in self.seats}
        name = next(name for name in HOUSE_BOT_NAMES if name not in taken)
        self.seats.append(Seat(Player(name, bot=True, level=level)))
        return self.seats[-1]

    def remove_bot(self, number: int | None) -> None:
        """Between games. With no seat number, the last one goes."""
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
        """Between games. `settle` then benches the house bots that no longer fit."""
        seated = len(self.seats) - len(self._house_bots())
        if size is not None and size < seated:
            raise Refusal(
                Code.BAD_MESSAGE, f"{seated} are seated, so `players` must be at least {seated}."
            )
        self.size = size

    def reconfigure(self, config: TableConfig) -> None:
        """Between games. The last to come wait in the queue if the table is now too small."""
        self.size = config.players
        scores = {bot.name: bot.losses for bot in self.bench + [s.player for s in self.seats]}
        held = [seat for seat in self.seats if seat.held]
        for seat in held[self.capacity :]:
            seat.player.become(Status.QUEUED)
        self.unseated[:0] = [seat.player for seat in held[self.capacity :]]
        self.seats = held[: self.capacity]
        self.bench = [
            Player(name, bot=True, level=config.level, losses=scores.get(name, 0))
            for name in reversed(HOUSE_BOT_NAMES[: config.bots])
        ]

    def _close_up(self) -> None:
        self.seats = [seat for seat in self.seats if not seat.left]

    def waiting(self) -> list[Player]:
        """In the order in which they get seats: people before bots."""
        queued = [p for p in self.unseated if p.status is Status.QUEUED and p.link]
        return sorted(queued, key=lambda player: player.bot)

    def _house_bots(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.player.level]
