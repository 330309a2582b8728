"""A table's source of deals: each game's secret, dealer and turn numbers."""

import secrets

from nlk_net.game import Rules
from nlk_net.game.seats import next_dealers
from nlk_net.game.shuffle import digest
from nlk_server.table.deal import Deal, DealSetup
from nlk_server.table.seating import Seat


class DealSequence:
    def __init__(self, table: str, seed: str | None) -> None:
        self.seed = seed
        self.secret = self.secret_after(table)  # of the running game, or else the coming one
        self.last: Deal | None = None
        self.lineup: list[Seat] = []  # the last game's
        self.turns_before = 0

    @property
    def turns_used(self) -> int:
        return self.last.turns_used if self.last else self.turns_before

    def deal(self, seats: list[Seat], rules: Rules) -> Deal | None:
        if not (setup := self.next_setup(seats, rules)):
            return None
        self.last, self.lineup, self.secret = Deal(setup), seats.copy(), setup.secret
        return self.last

    def next_setup(self, seats: list[Seat], rules: Rules) -> DealSetup | None:
        """Another source of deals overrides this. It may reorder `seats`, or have none yet."""
        return DealSetup(
            game=secrets.token_hex(8),
            secret=self.secret,
            next_secret=self.secret_after(self.secret),
            dealer=self._dealer(seats, rules),
            names=tuple(seat.player.name for seat in seats),
            cuts=tuple(seat.player.cut if self.seed is None else "" for seat in seats),
            rules=rules,
            seeded=self.seed is not None,
            turns_used=self.turns_used,
        )

    def _dealer(self, seats: list[Seat], rules: Rules) -> int:
        if self.last and (outcome := self.last.game.outcome):
            for number in next_dealers(
                self.last.game.dealer, outcome.loser, len(self.lineup), rules
            ):
                if self.lineup[number] in seats:
                    return seats.index(self.lineup[number])
        # The lot comes from the secret, so a seed fixes it too.
        return int(digest(f"{self.secret}:dealer"), 16) % len(seats)

    def secret_after(self, previous: str) -> str:
        if self.seed is None:
            return secrets.token_hex(16)
        return digest(f"{self.seed!a}:{previous}")[:32]
