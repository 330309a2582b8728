"""The games of one table, each of which follows from the one before.

The host commits to a game's secret before the players choose their cuts, so each game already
holds the secret of the next. The dealer follows from the last game's result, and the turn numbers
go on from game to game, so that a late move can never fit a later prompt.
"""

import secrets
from collections.abc import Mapping

from nlk_net.game import Move, Rules
from nlk_net.game.seats import next_dealers
from nlk_net.game.shuffle import digest
from nlk_server.table.deal import Deal, DealSetup
from nlk_server.table.player import Player
from nlk_server.table.records import TableRecord
from nlk_server.table.seating import Seat

# In a restored lineup, this stands for each seat that is no longer at the table.
_GONE = Seat(Player("", bot=True), left=True)


class DealSequence:
    """The deals of one table. With a seed, all secrets follow from it and the table's name."""

    def __init__(self, table: str, seed: str | None, turns_before: int) -> None:
        self.seed = seed
        # The secret belongs to the running game, or else to the coming one.
        self.secret = self._secret_after(table)
        self.last: Deal | None = None  # A game stays here from its deal until the next one.
        self.lineup: list[Seat] = []  # That game was dealt to these seats.
        self._turns_before = turns_before

    @property
    def turns_used(self) -> int:
        return self.last.turns_used if self.last else self._turns_before

    @property
    def seed_hash(self) -> str | None:
        """Return the hash that is stored in place of the seed."""
        return None if self.seed is None else digest(ascii(self.seed))

    def next_setup(self, seats: list[Seat], rules: Rules) -> DealSetup:
        seeded = self.seed is not None
        return DealSetup(
            game=secrets.token_hex(8),
            secret=self.secret,
            next_secret=self._secret_after(self.secret),
            dealer=self._dealer(seats, rules),
            names=tuple(seat.player.name for seat in seats),
            cuts=tuple("" if seeded else seat.player.cut for seat in seats),
            rules=rules,
            seeded=seeded,
            turns_used=self.turns_used,
        )

    def begin(self, setup: DealSetup, seats: list[Seat]) -> Deal:
        self.last = Deal(setup)
        self.lineup = seats.copy()
        self.secret = setup.secret
        return self.last

    def lineup_numbers(self, seats: list[Seat]) -> list[int | None]:
        """Return where each player of the last game sits now, with None for one who has gone."""
        return [seats.index(seat) if seat in seats else None for seat in self.lineup]

    def seat_in_last_game(self, player: Player) -> int | None:
        """Return the seat that this player was dealt in at, wherever they sit now."""
        assert self.last
        for number, seat in enumerate(self.lineup):
            if seat.player is player:
                return number
        # Of those who had lost their seats before a restart, the store has only the names.
        for number, name in enumerate(self.last.setup.names):
            if name == player.name and self.lineup[number] is _GONE:
                return number
        return None

    def restore(
        self, record: TableRecord, seats: list[Seat], moves: Mapping[str, list[Move]]
    ) -> Deal | None:
        """Play the stored game again, and return it if it is still running.

        `moves` are by game. Raises `ValueError` or `LookupError` if the record is damaged.
        """
        running = None
        if record.game:
            self.last = Deal(record.game, moves.get(record.game.game, []))
            self.last.stood_in = dict(record.stood_in)
            self.lineup = [_GONE if number is None else seats[number] for number in record.lineup]
            if not self.last.game.outcome:
                if self.lineup != seats or record.secret != record.game.secret:
                    raise ValueError("a game's moves stop short")
                running = self.last
        # With another --seed, or none, the secrets that the old one gave must not be used again.
        # So the stored secret is kept only for a game that has already been dealt from it.
        if record.seed_hash == self.seed_hash:
            self.secret = record.secret
        elif running:
            running.change_next_secret(self.secret)
            self.secret = record.secret
        return running

    def _dealer(self, seats: list[Seat], rules: Rules) -> int:
        if self.last and (outcome := self.last.game.outcome):
            candidates = next_dealers(self.last.game.dealer, outcome.loser, len(self.lineup), rules)
            for number in candidates:
                if self.lineup[number] in seats:
                    return seats.index(self.lineup[number])
        # The lot comes from the secret, so a seed fixes it too.
        return int(digest(f"{self.secret}:dealer"), 16) % len(seats)

    def _secret_after(self, previous: str) -> str:
        if self.seed is None:
            return secrets.token_hex(16)
        return digest(f"{self.seed!a}:{previous}")[:32]
