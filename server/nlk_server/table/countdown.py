"""When a table deals: the countdown, the pause after a change, and the wait for the unready."""

import math

from nlk_server.table.seating import Seat, Seating

COUNTDOWN_SECONDS = 3
AFTER_CHANGE_SECONDS = 5
WAIT_SECONDS = 120


class Countdown:
    def __init__(self, seating: Seating, *, has_clock: bool) -> None:
        self._seating = seating
        self._has_clock = has_clock
        self._counting_for: list[Seat] | None = None
        self._count_ends_at = self._not_before = -math.inf
        self.starts_at = math.inf  # once everybody is ready
        self.wait_ends_at = math.inf  # for those who are not
        self.wait_is_over = False  # until the deal, whoever is not ready loses their seat
        # If somebody other than the owner made the table larger: how many it needed before.
        self.needed_before: int | None = None

    @property
    def deadline(self) -> float:
        return min(self.starts_at, self.wait_ends_at)

    def table_changed(self, now: float, *, others_must_see_it: bool) -> None:
        self._counting_for = None
        if others_must_see_it:
            self._not_before = now + AFTER_CHANGE_SECONDS

    def is_due(self, last_lineup: list[Seat], now: float) -> bool:
        seating, self.starts_at = self._seating, math.inf
        # House bots alone would play game after game without a pause.
        if not any(seat.attended and seat.ready for seat in seating.seats):
            self._counting_for, self.wait_ends_at, self.wait_is_over = None, math.inf, False
            return False
        if self.wait_is_over or now >= self.wait_ends_at:
            self.wait_ends_at, self.wait_is_over = math.inf, True
            seating.go_on_without_the_unready(now)
        seats = seating.seats
        if len(seats) < seating.needed or not all(seat.ready for seat in seats):
            self._counting_for = None
            # Once begun the wait runs on, so that leaving and coming back does not renew it.
            if self._has_clock and len(seats) >= min(
                seating.needed, self.needed_before or math.inf
            ):
                self.wait_ends_at = min(self.wait_ends_at, now + WAIT_SECONDS)
            return False
        if seats != self._counting_for:
            self._counting_for = seats.copy()
            counts = seating.size is None and seats != last_lineup and not self.wait_is_over
            self._count_ends_at = now + COUNTDOWN_SECONDS * counts
        if now < (starts_at := max(self._count_ends_at, self._not_before)):
            self.starts_at = starts_at
            return False
        self._counting_for = self.needed_before = None
        self.wait_ends_at, self.wait_is_over = math.inf, False
        return True
