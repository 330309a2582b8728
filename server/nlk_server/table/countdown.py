"""When a table deals.

A table deals when it has enough players and all of them are ready. Two things can delay that. A
table of no fixed size counts down first if its players have changed, so that somebody who is just
arriving still gets a seat. And after a change of the rules or the size, the others get a moment to
see it.

On a host with a clock, the table does not wait for ever for a player who is not ready. When the
wait is over, such players go to the queue and house bots fill their seats. The owner can cut that
wait short. At a table with people, nothing begins until one of them is ready: see `people.py`.
"""

import math

from nlk_server.table.seating import Seat, Seating

COUNTDOWN_SECONDS = 3
AFTER_CHANGE_SECONDS = 5
WAIT_SECONDS = 120
WARNING_SECONDS = 15


class Countdown:
    def __init__(self, seating: Seating, *, has_clock: bool) -> None:
        self.starts_at = math.inf  # It is set once everybody is ready.
        self.wait_ends_at = math.inf  # It is set while somebody is not ready.
        self.start_was_asked = False  # The owner has sent `start` for the coming deal.
        self._seating = seating
        self._has_clock = has_clock
        self._counting_for: list[Seat] | None = None  # The countdown began with these seats.
        self._count_ends_at = -math.inf
        self._not_before = -math.inf
        self._wait_is_over = False  # Until the deal, house bots fill every seat that is free.
        # The table needed this many players before somebody other than its owner resized it.
        self._needed_before: int | None = None

    @property
    def deadline(self) -> float:
        return min(self.starts_at, self.wait_ends_at)

    def table_changed(self, now: float, *, others_must_see_it: bool) -> None:
        self._counting_for = None
        if others_must_see_it:
            self._not_before = now + AFTER_CHANGE_SECONDS

    def size_changed(self, needed_before: int, *, by_owner: bool) -> None:
        """Note that the table was resized, and how many players it needed before.

        Only the owner can stop the wait by making the table too large for those who are there.
        """
        if by_owner:
            self._needed_before = None
        elif self._needed_before is None:
            self._needed_before = needed_before

    def stop_waiting(self, now: float, *, warn: bool) -> None:
        """Have the table deal without those who are not ready, as the owner's `start` asks.

        With `warn`, the people among them first get a moment in which to get ready.
        """
        self.start_was_asked = True
        self._wait_is_over = False
        self.wait_ends_at = min(self.wait_ends_at, now + WARNING_SECONDS if warn else now)
        self._counting_for = None

    def pause(self) -> None:
        """Call off a `start`, and a wait that is over, so that a pause costs nobody their seat."""
        if self.start_was_asked or self._wait_is_over:
            self._reset()

    def put_off(self, seconds: float) -> None:
        self.wait_ends_at += seconds
        self._count_ends_at += seconds
        self._not_before += seconds

    def is_due(self, last_lineup: list[Seat], now: float, *, people_agree: bool) -> bool:
        """Bring the timers up to date, and return whether the table is to deal now."""
        seating = self._seating
        self.starts_at = math.inf
        # House bots alone would play game after game without a pause.
        if not people_agree or not any(seat.attended and seat.ready for seat in seating.seats):
            self._reset()
            return False
        if self._wait_is_over and self._a_person_is_unready():
            # They have sat down or changed their mind since, and must be warned in their turn.
            self._wait_is_over = False
            self.wait_ends_at = now + WARNING_SECONDS
        needs_no_warning = self.start_was_asked and not self._a_person_is_unready()
        if self._wait_is_over or now >= self.wait_ends_at or needs_no_warning:
            self.wait_ends_at = math.inf
            self._wait_is_over = True
            seating.go_on_without_the_unready()
        if len(seating.seats) < seating.needed or not all(seat.ready for seat in seating.seats):
            self._counting_for = None
            self._wait_for_the_unready(now)
            return False
        if seating.seats != self._counting_for:
            self._begin_count(last_lineup, now)
        starts_at = max(self._count_ends_at, self._not_before)
        if now < starts_at:
            self.starts_at = starts_at
            return False
        self._reset()
        self._needed_before = None
        return True

    def _a_person_is_unready(self) -> bool:
        """Return whether a seated person is connected, and so can be warned, and is not ready."""
        attended = [seat for seat in self._seating.seats if seat.attended]
        return any(not seat.ready and not seat.player.bot for seat in attended)

    def _wait_for_the_unready(self, now: float) -> None:
        needed = self._seating.needed
        if self._needed_before is not None:
            needed = min(needed, self._needed_before)
        if self._has_clock and len(self._seating.seats) >= needed:
            # A wait that has begun runs on, so that leaving and coming back does not renew it.
            self.wait_ends_at = min(self.wait_ends_at, now + WAIT_SECONDS)

    def _begin_count(self, last_lineup: list[Seat], now: float) -> None:
        seats = self._seating.seats
        self._counting_for = seats.copy()
        if self._seating.size is None and seats != last_lineup and not self._wait_is_over:
            self._count_ends_at = now + COUNTDOWN_SECONDS
        else:
            self._count_ends_at = now

    def _reset(self) -> None:
        self._counting_for = None
        self.wait_ends_at = math.inf
        self._wait_is_over = False
        self.start_was_asked = False
