"""Rate limits."""


class Allowance:
    """A token bucket: up to `burst` at once, refilled at a steady rate."""

    __slots__ = ("_burst", "_left", "_per_second", "_updated")

    def __init__(self, burst: float, per_second: float) -> None:
        self._burst = self._left = burst
        self._per_second = per_second
        self._updated = float("-inf")

    def covers(self, cost: float, now: float) -> bool:
        self._left = min(self._burst, self._left + (now - self._updated) * self._per_second)
        self._updated = now
        return self._left >= cost

    def spend(self, cost: float, now: float) -> bool:
        """False, and nothing is spent, if there is too little left."""
        covered = self.covers(cost, now)
        if covered:
            self._left -= cost
        return covered

    def earn(self, amount: float) -> None:
        self._left += amount
