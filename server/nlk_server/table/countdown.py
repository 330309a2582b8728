"""When a table deals: the countdown, and the player who keeps everybody waiting."""

import math

from nlk_server.table.seating import Seat, Seating

COUNTDOWN_SECONDS = 3
STRAGGLER_SECONDS = 120


class Countdown:
    def __init__(self, seating: Seating, *, has_clock: bool) -> None:
        self._seating = seating
        self._has_clock = has_clock
        self._counting_for: list[Seat] | None = None
        self._straggler: Seat | None = None
        self._rest_at = math.inf
        self.starts_at = math.inf  # during a countdown

    @property
    def deadline(self) -> float:
        return min(self.starts_at, self._rest_at)

    def reset_countdown(self) -> None:
        self._counting_for = None
        self.starts_at = math.inf

    def is_due(self, last_lineup: list[Seat], now: float) -> bool:
        self._hurry_straggler(now)
        seats = self._seating.seats
        can_start = self._could_start() and all(seat.ready for seat in seats)
        if can_start and self._seating.size is None and seats != last_lineup:
            if seats != self._counting_for:
                self._counting_for = seats.copy()
                self.starts_at = now + COUNTDOWN_SECONDS
            if now < self.starts_at:
                return False
        self.reset_countdown()
        return can_start

    def _could_start(self, without: Seat | None = None) -> bool:
        seats = self._seating.seats
        # House bots alone would play game after game without a pause.
        has_client = any(seat.attended and seat is not without for seat in seats)
        return has_client and len(seats) >= self._seating.needed

    def _hurry_straggler(self, now: float) -> None:
        unready = [seat for seat in self._seating.seats if not seat.ready]
        alone = self._has_clock and len(unready) == 1 and self._could_start(without=unready[0])
        straggler = unready[0] if alone else None
        if straggler is not self._straggler:
            self._straggler = straggler
            self._rest_at = now + STRAGGLER_SECONDS if straggler else math.inf
        if straggler and now >= self._rest_at:
            self._seating.rest(straggler, now)
            self._hurry_straggler(now)
