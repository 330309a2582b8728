"""From one game at a table to the next: the secret, the dealer and the turn numbers."""

import secrets

from nlk_net.game import Rules
from nlk_net.game.seats import next_dealers
from nlk_net.game.shuffle import digest
from nlk_server.deal import Deal, Setup
from nlk_server.seat import Seat


class Dealing:
    def __init__(self, table: str, seed: str | None) -> None:
        self.seed = seed
        self.secret = self.secret_after(table)  # of the running game, or else the coming one
        self.last: Deal | None = None
        self.lineup: list[Seat] = []  # the last game's
        self.turns_before = 0

    @property
    def turns_used(self) -> int:
        return self.last.turns_used if self.last else self.turns_before

    def deal(self, seats: list[Seat], rules: Rules) -> Deal:
        setup = Setup(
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
        self.last = Deal(setup)
        self.lineup = seats.copy()
        return self.last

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
