"""The time for a move."""

import math


class Clock:
    def __init__(self, turn_seconds: float, throw_in_seconds: float | None) -> None:
        self._turn = turn_seconds or math.inf
        # Less, since the others cannot see whom a throw-in waits for.
        self._throw_in = throw_in_seconds or max(self._turn / 4, min(self._turn / 2, 5))
        self._whole_seconds = seconds_until(self._turn, 0), seconds_until(self._throw_in, 0)
        self.runs_out_at = math.inf

    def start(self, now: float, *, throw_in: bool) -> int | None:
        """Returns the seconds left."""
        self.runs_out_at = now + (self._throw_in if throw_in else self._turn)
        return self._whole_seconds[throw_in]

    def seconds_left(self, now: float) -> int | None:
        return seconds_until(self.runs_out_at, now)


def seconds_until(moment: float, now: float) -> int | None:
    """Whole seconds, as the wire has no floats; None for never."""
    return None if moment == math.inf else max(0, math.ceil(moment - now - 0.001))
