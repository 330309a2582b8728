"""Who sits at a table, who waits for a seat, and who watches."""

from collections.abc import Iterator
from dataclasses import dataclass

from nlk_net.bots import LEVELS
from nlk_net.game.cards import MAX_PLAYERS, MIN_PLAYERS
from nlk_net.protocol.errors import Code, Refusal
from nlk_server.player import Player

HOUSE_BOT_NAMES = (
    "Badger",
    "Crane",
    "Falcon",
    "Heron",
    "Lynx",
    "Marten",
    "Otter",
    "Stork",
    "Weasel",
)


@dataclass(slots=True, eq=False)
class Seat:
    player: Player
    left: bool = False  # a game keeps its seats to the end; a bot plays this one

    @property
    def attended(self) -> bool:
        """Whether a client is there to play it."""
        return self.player.link is not None and not self.left

    @property
    def ready(self) -> bool:
        return self.player.level is not None or (self.player.ready and not self.left)


class Seating:
    """Seat numbers change only in the methods that say "between games"."""

    def __init__(self, size: int | None) -> None:
        self.size = size
        self.seats: list[Seat] = []
        self.queue: list[Player] = []
        self.watchers: list[Player] = []
        self.bench: list[Player] = []  # house bots that gave up their seats

    @property
    def capacity(self) -> int:
        return self.size or MAX_PLAYERS

    @property
    def free(self) -> int:
        """How many more clients could be seated for the next game."""
        taken = sum(seat.attended for seat in self.seats) + len(self.queue)
        return max(0, self.capacity - taken)

    @property
    def can_start(self) -> bool:
        return (
            len(self.seats) >= (self.size or MIN_PLAYERS)
            and all(seat.ready for seat in self.seats)
            # House bots alone would play game after game without a pause.
            and any(seat.attended for seat in self.seats)
        )

    def clients(self) -> Iterator[Player]:
        """Everybody at the table but the house bots."""
        yield from (seat.player for seat in self.seats if not (seat.left or seat.player.level))
        yield from self.queue
        yield from self.watchers

    def seat_of(self, player: Player) -> int | None:
        for number, seat in enumerate(self.seats):
            if seat.player is player and not seat.left:
                return number
        return None

    def admit(self, player: Player, watch: bool) -> None:
        if watch:
            self.watchers.append(player)
        elif own := [seat for seat in self.seats if seat.player is player]:
            own[0].left = False
        elif self.free:
            self.queue.append(player)
        else:
            raise Refusal(
                Code.TABLE_FULL,
                f"All {self.capacity} seats are taken. Watch, or join another table.",
            )

    def remove(self, player: Player) -> None:
        if (number := self.seat_of(player)) is not None:
            self.seats[number].left = True
        else:
            (self.queue if player in self.queue else self.watchers).remove(player)

    def settle(self) -> None:
        """Between games: close up, seat those who wait, and fit the house bots into the rest."""
        self.seats = [seat for seat in self.seats if not seat.left]
        while self.queue and len(self.seats) - len(self._house_bots()) < self.capacity:
            self.seats.append(Seat(self.queue.pop(0)))
        while len(self.seats) > self.capacity:
            bot = self._house_bots()[-1]
            self.seats.remove(bot)
            self.bench.append(bot.player)
        while self.bench and len(self.seats) < self.capacity:
            self.seats.append(Seat(self.bench.pop()))

    def add_bot(self, level: str) -> None:
        """Between games."""
        if level not in LEVELS:
            raise Refusal(Code.BAD_MESSAGE, f"`level` must be one of {', '.join(LEVELS)}.")
        if len(self.seats) >= self.capacity:
            raise Refusal(Code.TABLE_FULL, f"All {self.capacity} seats are taken.")
        taken = {seat.player.name for seat in self.seats}
        name = next(name for name in HOUSE_BOT_NAMES if name not in taken)
        self.seats.append(Seat(Player(name, bot=True, level=level)))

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

    def _house_bots(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.player.level]
