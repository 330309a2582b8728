"""The time that a player has for a move."""

import math


class Clock:
    """The clock for a table's moves. With `math.inf` seconds, the time never runs out."""

    def __init__(self, turn_seconds: float, throw_in_seconds: float) -> None:
        self.runs_out_at = math.inf
        self._turn_seconds = turn_seconds
        self._throw_in_seconds = throw_in_seconds
        # The seconds are rounded once here, because the clock starts again at every move.
        self._whole_turn_seconds = seconds_until(turn_seconds, 0)
        self._whole_throw_in_seconds = seconds_until(throw_in_seconds, 0)

    def start(self, now: float, *, throw_in: bool) -> int | None:
        """Start the time for a move, and return the seconds that are left."""
        if throw_in:
            self.runs_out_at = now + self._throw_in_seconds
            return self._whole_throw_in_seconds
        self.runs_out_at = now + self._turn_seconds
        return self._whole_turn_seconds

    def put_off(self, seconds: float) -> None:
        self.runs_out_at += seconds

    def seconds_left(self, now: float) -> int | None:
        return seconds_until(self.runs_out_at, now)


def standard_clock(turn_seconds: float) -> Clock:
    """Return the clock of an ordinary table. With 0 seconds there is no limit.

    A throw-in gets less time than a turn, since the others cannot see whom the game waits for.
    """
    if not turn_seconds:
        return Clock(math.inf, math.inf)
    return Clock(turn_seconds, max(turn_seconds / 4, min(turn_seconds / 2, 5)))


def even_clock(seconds: float) -> Clock:
    """Return a clock that gives a throw-in as long as a turn. With 0 seconds there is no limit."""
    if not seconds:
        return Clock(math.inf, math.inf)
    return Clock(seconds, seconds)


def seconds_until(moment: float, now: float) -> int | None:
    """Return the time left in whole seconds, as the wire has no floats, or None for never."""
    if moment == math.inf:
        return None
    # The millisecond keeps a rounding error from adding a whole second.
    return max(0, math.ceil(moment - now - 0.001))
