"""Rate limits."""


class RateLimit:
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


class RateLimits(dict[str, RateLimit]):
    """One for each key, made on demand. Past `kept`, the oldest is dropped."""

    def __init__(self, burst: float, per_second: float, kept: int = 10_000) -> None:
        self._burst, self._per_second, self._kept = burst, per_second, kept

    def __missing__(self, key: str) -> RateLimit:
        if len(self) >= self._kept:
            del self[next(iter(self))]
        return self.setdefault(key, RateLimit(self._burst, self._per_second))
